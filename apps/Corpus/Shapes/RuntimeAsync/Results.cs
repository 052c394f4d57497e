namespace Corpus;

// The body of each returns the bare result, whatever task the method declares.

public static class RuntimeTask
{
    public static void Run()
    {
        var (pump, cell) = (new Pump(), new int[1]);
        pump.Finish(Shape(pump, cell));
        Expect.Equal(3, cell[0]);
    }

    public static async Task Shape(Pump pump, int[] cell) => cell[0] = await pump.Later(3);
}

public static class RuntimeValueTask
{
    public static void Run()
    {
        var (pump, cell) = (new Pump(), new int[1]);
        pump.Finish(Shape(pump, cell, early: true));
        pump.Finish(Shape(pump, cell, early: false));
        Expect.Equal(4, cell[0]);
    }

    public static async ValueTask Shape(Pump pump, int[] cell, bool early)
    {
        cell[0]++;
        if (early) return;
        cell[0] *= await pump.Later(2);
    }
}

public static class RuntimeTaskOfNumbers
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal((true, 7, 1L << 40), (pump.Finish(ShapeOfBool(pump)), pump.Finish(ShapeOfInt(pump)), pump.Finish(ShapeOfLong(pump))));
    }

    public static async Task<bool> ShapeOfBool(Pump pump) => await pump.Later(1) > 0;

    public static async Task<int> ShapeOfInt(Pump pump) => await pump.Later(3) + 4;

    public static async Task<long> ShapeOfLong(Pump pump) => 1L << await pump.Later(40);
}

public static class RuntimeValueTaskOfNumbers
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(((byte)200, 1.5), (pump.Finish(ShapeOfByte(pump)), pump.Finish(ShapeOfDouble(pump))));
    }

    public static async ValueTask<byte> ShapeOfByte(Pump pump) => (byte)await pump.Later(456);

    public static async ValueTask<double> ShapeOfDouble(Pump pump) => await pump.Later(3.0) / 2;
}

public static class RuntimeTaskOfStructs
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal((1, 2f), pump.Finish(ShapeInRegisters(pump)));
        Expect.Equal(("a", 2L, 3L), pump.Finish(ShapeInMemory(pump)));
    }

    public static async Task<(int, float)> ShapeInRegisters(Pump pump) => (await pump.Later(1), 2f);

    public static async ValueTask<(string, long, long)> ShapeInMemory(Pump pump) => ("a", await pump.Later(2L), 3);
}

public static class RuntimeTaskOfReferences
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(("ab", 2), (pump.Finish(ShapeOfString(pump)), pump.Finish(ShapeOfArray(pump)).Length));
    }

    public static async Task<string> ShapeOfString(Pump pump) => await pump.Later("a") + "b";

    public static async ValueTask<int[]> ShapeOfArray(Pump pump) => new int[await pump.Later(2)];
}

// Here the body does return a task: the inner one.
public static class RuntimeTaskOfTask
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(5, pump.Finish(pump.Finish(Shape(pump))));
    }

    public static async Task<Task<int>> Shape(Pump pump) => pump.Later(await pump.Later(5));
}

public static class RuntimeGenericMethod
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(("a", 2, 3m), (pump.Finish(Shape(pump, "a")), pump.Finish(Shape(pump, 2)), pump.Finish(Shape(pump, 3m))));
    }

    public static async Task<T> Shape<T>(Pump pump, T value) => await pump.Later(value);
}

public static class RuntimeGenericType
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(("a", 2L), (pump.Finish(new Holder<string>("a").Shape(pump)), pump.Finish(new Holder<long>(2).Shape(pump))));
    }

    public sealed class Holder<T>(T value)
    {
        public async ValueTask<T> Shape(Pump pump)
        {
            await pump.NextTurn();
            return value;
        }
    }
}

public static class RuntimeNoAwait
{
    public static void Run()
    {
        Expect.True(ShapeOfNothing().IsCompletedSuccessfully);
        Expect.Equal(4, ShapeOfInt(3).Result);
    }

    // The whole body is a ret.
    public static async Task ShapeOfNothing()
    {
    }

    public static async Task<int> ShapeOfInt(int value) => value + 1;
}
