namespace Corpus;

public static class RuntimeCompletedAwait
{
    public static void Run() => Expect.Equal(3, Shape(Task.FromResult(1)).Result);

    public static async Task<int> Shape(Task<int> ready) => await ready + await new ValueTask<int>(2);
}

public static class RuntimeOtherThread
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal("a moved", pump.Finish(Shape(pump, "a")));
    }

    public static async Task<string> Shape(Pump pump, string kept)
    {
        int thread = await pump.Elsewhere(Environment.CurrentManagedThreadId);
        return kept + (thread == Environment.CurrentManagedThreadId ? " stayed" : " moved");
    }
}

public static class RuntimeValuesOnStack
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal("a b c", pump.Finish(Shape(pump, "a")));
    }

    public static async Task<string> Shape(Pump pump, string first) => Join(first, await pump.Later("b"), await pump.Elsewhere("c"));

    private static string Join(string first, string second, string third) => $"{first} {second} {third}";
}

// A span and a ref are used on each side of the await, and are never kept across it.
public static class RuntimeSpanBesideAwait
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(9, pump.Finish(Shape(pump, [1, 2])));
    }

    public static async Task<int> Shape(Pump pump, int[] items)
    {
        Span<int> span = items;
        span.Reverse();
        int added = await pump.Later(span[0]);
        span = items.AsSpan(1);
        ref int last = ref span[0];
        last += added;
        return last * last;
    }
}

public static class RuntimeConfigureAwait
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(7, pump.Finish(Shape(pump)));
    }

    public static async Task<int> Shape(Pump pump) =>
        await Inner(pump).ConfigureAwait(false) + await InnerValue(pump).ConfigureAwait(false) + await pump.Later(4).ConfigureAwait(true);

    private static async Task<int> Inner(Pump pump) => await pump.Later(1).ConfigureAwait(false);

    private static async ValueTask<int> InnerValue(Pump pump) => await pump.Later(2);
}

public static class RuntimeCustomAwaiters
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(8, pump.Finish(Shape(pump)));
    }

    public static async Task<int> Shape(Pump pump)
    {
        await pump.NextTurn();
        await Task.Yield();
        return await new Plain(pump);
    }

    // It is a class, and lacks UnsafeOnCompleted.
    private sealed class Plain(Pump pump) : INotifyCompletion
    {
        public bool IsCompleted => false;

        public Plain GetAwaiter() => this;

        public int GetResult() => 8;

        public void OnCompleted(Action continuation) => pump.NextTurn().OnCompleted(continuation);
    }
}

public static class RuntimeLoop
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(8, pump.Finish(Shape(pump, 9)));
    }

    public static async Task<int> Shape(Pump pump, int count)
    {
        int sum = 0;
        for (int i = 0; i < count; i++)
        {
            if (await pump.Later(i) == 2) continue;
            if (i == 5) return sum;
            sum += i;
        }

        return -1;
    }
}

// It is replaced on the stack between two suspensions, and resumes in the new code.
public static class RuntimeLongLoop
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(4_999_950_000, pump.Finish(Shape(pump, 100_000)));
    }

    public static async Task<long> Shape(Pump pump, int count)
    {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += i % 40_000 == 0 ? await pump.Later(i) : i;
        return sum;
    }
}

// The compiler still gives an iterator a state machine. Its consumer is runtime-async.
public static class RuntimeAwaitForeach
{
    public static void Run()
    {
        var pump = new Pump();
        Expect.Equal(3, pump.Finish(Shape(pump)));
    }

    public static async Task<int> Shape(Pump pump)
    {
        int sum = 0;
        await foreach (int item in Items(pump)) sum += item;
        return sum;
    }

    private static async IAsyncEnumerable<int> Items(Pump pump)
    {
        yield return await pump.Later(1);
        yield return 2;
    }
}
