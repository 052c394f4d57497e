namespace Heap;

public static class Server
{
    private sealed class Marker;

    public static void Run()
    {
        Marker marker = new();
        GC.Collect();
        Expect.True(GC.GetGeneration(marker) > 0);
        Facts.Tell("collector", ("server", System.Runtime.GCSettings.IsServerGC ? 1 : 0),
            ("heaps", (long)GC.GetConfigurationVariables()["HeapCount"]));
    }
}
