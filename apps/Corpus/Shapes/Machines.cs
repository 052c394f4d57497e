namespace Corpus;

// Each has two targets: the method as written, and the state machine's MoveNext or the closure's body.

public static class AsyncTask
{
    public static void Run() => Expect.Equal(9, Shape(3).Result);

    // Enough awaits for MoveNext to begin with a switch.
    public static async Task<int> Shape(int value)
    {
        await Task.Yield();
        value += 2;
        await Task.Yield();
        value += await Task.FromResult(4);
        await Task.Yield();
        return value;
    }
}

public static class AsyncValueTask
{
    public static void Run() => Expect.Equal(("a", 2), (Shape("a", wait: true).AsTask().Result, Shape(2, wait: false).Result));

    public static async ValueTask<T> Shape<T>(T value, bool wait)
    {
        if (wait) await Task.Yield();
        return value;
    }
}

public static class AsyncVoid
{
    public static void Run()
    {
        TaskCompletionSource<int> given = new(), taken = new();
        Shape(given.Task, taken);
        given.SetResult(4);
        Expect.Equal(5, taken.Task.Result);
    }

    public static async void Shape(Task<int> given, TaskCompletionSource<int> taken) => taken.SetResult(await given + 1);
}

public static class AwaitInHandlers
{
    public static void Run()
    {
        List<string> path = [];
        try { Shape(path).GetAwaiter().GetResult(); }
        catch (FormatException) { path.Add("caller"); }
        Expect.Equal("catch finally caller", string.Join(' ', path));
    }

    public static async Task Shape(List<string> path)
    {
        try { await Task.Yield(); throw new FormatException(); }
        catch (FormatException) { await Task.Yield(); path.Add("catch"); throw; }
        finally { await Task.Yield(); path.Add("finally"); }
    }
}

public static class Iterator
{
    public static void Run() => Expect.Equal("0 1 4 -1", string.Join(' ', Shape(3)));

    public static IEnumerable<int> Shape(int count)
    {
        for (int i = 0; i < count; i++) yield return i * i;
        yield return -1;
    }
}

// MoveNext has a fault clause.
public static class IteratorWithFinally
{
    public static void Run()
    {
        List<string> path = [];
        foreach (string item in Shape(path, "item")) path.Add(item);
        Expect.Equal("item finally", string.Join(' ', path));
    }

    public static IEnumerable<T> Shape<T>(List<string> path, T item)
    {
        try { yield return item; }
        finally { path.Add("finally"); }
    }
}

public static class AsyncIterator
{
    public static void Run() => Expect.Equal(3, Sum().Result);

    public static async IAsyncEnumerable<int> Shape()
    {
        yield return 1;
        await Task.Yield();
        yield return 2;
    }

    private static async Task<int> Sum()
    {
        int sum = 0;
        await foreach (int value in Shape()) sum += value;
        return sum;
    }
}

public static class Closure
{
    public static void Run() => Expect.Equal(7, Shape(3)(4));

    public static Func<int, int> Shape(int first) => second => first + second;
}

// The captured variables are a struct, passed by reference.
public static class LocalFunction
{
    public static void Run() => Expect.Equal(12, Shape(3));

    public static int Shape(int value)
    {
        Double();
        Double();
        return value;

        void Double() => value *= 2;
    }
}
