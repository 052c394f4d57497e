namespace Corpus;

public static class RuntimeInstance
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(5, pump.Finish(new Counter().Shape(pump)));
    }

    public sealed class Counter
    {
        private int count = 2;

        public async Task<int> Shape(Pump pump) => count += await pump.Later(3);
    }
}

// `this` is a managed pointer, which is null after an await. The compiler works on a copy.
public static class RuntimeOfStruct
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal("ab", pump.Finish(new Named { Name = "b" }.Shape(pump)));
    }

    public struct Named
    {
        public string Name;

        public readonly async ValueTask<string> Shape(Pump pump) => await pump.Later("a") + Name;
    }
}

public static class RuntimeVirtual
{
    public static void Run()
    {
        var pump = new Pump();
        Base instance = new Derived();
        Expect.Equal(20, pump.Finish(instance.Shape(pump)));
    }

    public class Base
    {
        public virtual async Task<int> Shape(Pump pump) => await pump.Later(2);
    }

    public sealed class Derived : Base
    {
        public override async Task<int> Shape(Pump pump) => await base.Shape(pump) * 10;
    }
}

// An interface's method has no flag, so one implementation is runtime-async and the other is not.
public static class RuntimeInterface
{
    public interface ISource
    {
        Task<int> Shape(Pump pump);

        async Task<int> ShapeByDefault(Pump pump) => await Shape(pump) + 10;
    }

    public static void Run()
    {
        var pump = new Pump();
        ISource first = new Awaiting(), second = new Forwarding();
        Expect.Equal((12, 13), (pump.Finish(first.ShapeByDefault(pump)), pump.Finish(second.ShapeByDefault(pump))));
    }

    public sealed class Awaiting : ISource
    {
        async Task<int> ISource.Shape(Pump pump) => await pump.Later(1) + 1;
    }

    public sealed class Forwarding : ISource
    {
        public Task<int> Shape(Pump pump) => pump.Later(3);
    }
}

public static class RuntimeLambda
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(7, pump.Finish(Shape(pump, 3)(4)));
    }

    public static Func<int, Task<int>> Shape(Pump pump, int first) => async second => await pump.Later(first) + second;
}

public static class RuntimeLocalFunction
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(6, pump.Finish(Shape(pump, 3)));
    }

    public static async Task<int> Shape(Pump pump, int factor)
    {
        return await Times(2);

        async ValueTask<int> Times(int value) => await pump.Later(value) * factor;
    }
}

// The ordinary method's body is compiled twice: for its ordinary caller, and for the one that awaits it.
public static class RuntimeAwaitsOrdinary
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal((3, 2), (pump.Finish(Shape(pump)), pump.Finish(ShapeOrdinary(pump, wait: true))));
    }

    public static async Task<int> Shape(Pump pump) => await ShapeOrdinary(pump, wait: true) + await ShapeOrdinary(pump, wait: false);

    public static Task<int> ShapeOrdinary(Pump pump, bool wait) => wait ? pump.Later(2) : Task.FromResult(1);
}

// Its body is compiled before its thunk.
public static class RuntimeAwaitedFirst
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal((1, 2), (pump.Finish(Start(pump)), pump.Finish(Shape(pump, 2))));
    }

    public static async Task<int> Shape(Pump pump, int value) => await pump.Later(value);

    private static async Task<int> Start(Pump pump) => await Shape(pump, 1);
}

// Only runtime-async methods call the inner one, so its thunk is never compiled.
public static class RuntimeRecursion
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(6, pump.Finish(Start(pump)));
    }

    public static async Task<int> Shape(Pump pump, int depth) => depth == 0 ? 0 : await pump.Later(depth) + await Shape(pump, depth - 1);

    private static async Task<int> Start(Pump pump) => await Shape(pump, 3);
}
