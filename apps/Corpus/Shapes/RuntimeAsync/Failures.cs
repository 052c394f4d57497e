namespace Corpus;

// The exception goes into the task, even if it comes before the first await.
public static class RuntimeThrows
{
    public static void Run()
    {
        var pump = new Pump();
        foreach (bool early in (bool[])[true, false])
        {
            Task<int> call = Shape(pump, early);
            Expect.Equal(early, call.IsFaulted);
            try { pump.Finish(call); }
            catch (FormatException) { }
            Expect.Equal(early ? "before" : "after", call.Exception?.InnerException?.Message);
        }
    }

    public static async Task<int> Shape(Pump pump, bool early)
    {
        if (early) throw new FormatException("before");
        await pump.Later(0);
        throw new FormatException("after");
    }
}

public static class RuntimeCanceled
{
    public static void Run()
    {
        var pump = new Pump();
        Task call = Shape(pump);
        try { pump.Finish(call); }
        catch (OperationCanceledException) { }
        Expect.True(call.IsCanceled);
    }

    public static async Task Shape(Pump pump) => await pump.Failing<int>(new OperationCanceledException());
}

// The finally block runs once: a suspension does not leave the try block.
public static class RuntimeAwaitInTry
{
    public static void Run()
    {
        var (pump, path) = (new Pump(), new List<string>());
        Expect.Equal(-1, pump.Finish(Shape(pump, path)));
        Expect.Equal("try filter catch finally", string.Join(' ', path));
    }

    public static async Task<int> Shape(Pump pump, List<string> path)
    {
        try
        {
            path.Add(await pump.Elsewhere("try"));
            return await pump.Failing<int>(new FormatException());
        }
        catch (FormatException) when (Noted(path))
        {
            path.Add("catch");
            return -1;
        }
        finally { path.Add("finally"); }
    }

    private static bool Noted(List<string> path)
    {
        path.Add("filter");
        return true;
    }
}

// A handler cannot await, so the compiler moves its code behind the try block.
public static class RuntimeAwaitInHandlers
{
    public static void Run()
    {
        var (pump, path) = (new Pump(), new List<string>());
        try { pump.Finish(Shape(pump, path)); }
        catch (FormatException) { path.Add("caller"); }
        Expect.Equal("catch finally caller", string.Join(' ', path));
    }

    public static async Task Shape(Pump pump, List<string> path)
    {
        try { await pump.Failing<int>(new FormatException()); }
        catch (FormatException) { path.Add(await pump.Later("catch")); throw; }
        finally { path.Add(await pump.Later("finally")); }
    }
}

public static class RuntimeUsing
{
    public static void Run()
    {
        var (pump, path) = (new Pump(), new List<string>());
        Expect.Equal(2, pump.Finish(Shape(pump, path)));
        Expect.Equal("awaited disposed", string.Join(' ', path));
    }

    public static async ValueTask<int> Shape(Pump pump, List<string> path)
    {
        using var outer = new Resource(pump, path);
        await using var inner = new Resource(pump, path);
        return await pump.Later(2);
    }

    private sealed class Resource(Pump pump, List<string> path) : IDisposable, IAsyncDisposable
    {
        public void Dispose() => path.Add("disposed");

        public async ValueTask DisposeAsync() => path.Add(await pump.Later("awaited"));
    }
}
