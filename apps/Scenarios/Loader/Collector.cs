namespace Loader;

internal static class Collector
{
    private const int MostRounds = 20;
    private const int SettlingRounds = 3;

    /// <summary>Collects until the target is gone, and the runtime has freed the code that it owned.</summary>
    public static bool Reclaims(WeakReference target)
    {
        for (int round = 0; round < MostRounds && target.IsAlive; round++)
        {
            CollectAndFinalize();
        }

        // The native side is freed by a chain of finalizers that can outlast the target.
        for (int round = 0; round < SettlingRounds; round++)
        {
            CollectAndFinalize();
        }

        return !target.IsAlive;
    }

    private static void CollectAndFinalize()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
