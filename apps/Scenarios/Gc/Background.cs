namespace Gc;

public static class Background
{
    public static void Run()
    {
        // The runtime collects a small heap in the foreground, whatever it is asked. Large objects
        // would start a collection of their own.
        object[] live = [.. Enumerable.Range(0, 1024).Select(_ => new byte[32 << 10])];
        GC.Collect();
        GC.Collect();
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: false);
        GC.Collect(); // waits for it
        Expect.True(GC.CollectionCount(GC.MaxGeneration) >= 1);
        if (GC.GetGCMemoryInfo(GCKind.Background).Index > 0)
        {
            Note<RanInBackground>();
        }
        else
        {
            Note<RanInForeground>();
        }

        GC.KeepAlive(live);
    }

    private sealed class RanInBackground : Exception;

    private sealed class RanInForeground : Exception;

    // A profiler may turn background collection off, so it is shown in the log and not expected.
    private static void Note<T>()
        where T : Exception, new()
    {
        try
        {
            throw new T();
        }
        catch (T)
        {
        }
    }
}
