namespace Corpus;

// These run with tiered compilation, so each is compiled more than once. A profiler may turn it
// off, so none insists on that.

// It is replaced on the stack, part-way through the loop.
public static class LongLoop
{
    public static void Run() => Expect.Equal(19_999_900_000, Shape(200_000));

    public static long Shape(int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += i;
        return sum;
    }
}

// The new code is entered in the middle of a try.
public static class LongLoopInTry
{
    public static void Run() => Expect.Equal(200_001, Shape(500, 400));

    public static int Shape(int rows, int columns)
    {
        int cells = 0;
        try
        {
            for (int row = 0; row < rows; row++)
            {
                for (int column = 0; column < columns; column++) cells++;
            }
        }
        finally { cells++; }
        return cells;
    }
}

public static class LongGenericLoop
{
    public static void Run() => Expect.Equal(("b", 2), (Shape("a", "b", 100_001), Shape(1, 2, 100_001)));

    public static T Shape<T>(T first, T second, int swaps)
    {
        while (swaps-- > 0) (first, second) = (second, first);
        return first;
    }
}

// The pauses let the background compiler promote it.
public static class HotMethod
{
    public static void Run()
    {
        for (int i = 0; i < 40; i++)
        {
            Expect.Equal(i % 2 == 0 ? i / 2 : 3 * i + 1, Shape(i));
            System.Threading.Thread.Sleep(i % 10 == 9 ? 5 : 0);
        }
    }

    public static int Shape(int value) => value % 2 == 0 ? value / 2 : 3 * value + 1;
}

public static class HotGenericMethod
{
    public static void Run()
    {
        for (int i = 0; i < 40; i++)
        {
            Expect.Equal((Math.Max(i, 20), 'b', 2.5), (Shape(i, 20), Shape('a', 'b'), Shape(2.5, 1)));
            System.Threading.Thread.Sleep(i % 10 == 9 ? 5 : 0);
        }
    }

    public static T Shape<T>(T first, T second) where T : IComparable<T> => first.CompareTo(second) > 0 ? first : second;
}

// Several threads make the first call at once, each to an instantiation of its own.
public static class ConcurrentFirstCalls
{
    public static void Run()
    {
        using var start = new System.Threading.Barrier(4);
        Task<string> Call<T>(T value) =>
            Task.Factory.StartNew(() => { start.SignalAndWait(); return Shape(value); }, TaskCreationOptions.LongRunning);
        Expect.Equal("1 2 c d", string.Join(' ', Task.WhenAll(Call(1), Call(2L), Call('c'), Call("d")).Result));
    }

    public static string Shape<T>(T value) => $"{value}";
}
