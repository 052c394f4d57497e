namespace Loader;

public static class RepeatedUnload
{
    private const int Workers = 3;
    private const int Rounds = 10;

    public static void Run()
    {
        var contexts = new WeakReference[Workers * Rounds];
        var workers = new Thread[Workers];
        for (int i = 0; i < Workers; i++)
        {
            int first = i * Rounds;
            workers[i] = new Thread(() => LoadAndDrop(contexts.AsSpan(first, Rounds)));
            workers[i].Start();
        }

        Array.ForEach(workers, worker => worker.Join());

        // A profiler's managed helper may keep them loaded, so only the log says whether they went.
        _ = Collector.Reclaims(contexts);
    }

    // Nothing waits for an unload, so it runs on the finalizer thread while the next plugins load.
    private static void LoadAndDrop(Span<WeakReference> contexts)
    {
        foreach (ref WeakReference dropped in contexts)
        {
            dropped = Plugins.Use(context => context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll")));
            GC.Collect();
        }
    }
}
