namespace Loader;

internal static class Collector
{
    private const int MostRounds = 20;
    private const int SettlingRounds = 3;

    /// <summary>Collects until the targets are gone, and the runtime has freed the code that they owned.</summary>
    public static bool Reclaims(params WeakReference[] targets)
    {
        for (int round = 0; round < MostRounds && AnyAlive(targets); round++)
        {
            CollectAndFinalize();
        }

        // The native side is freed by a chain of finalizers that can outlast the targets.
        for (int round = 0; round < SettlingRounds; round++)
        {
            CollectAndFinalize();
        }

        return !AnyAlive(targets);
    }

    private static bool AnyAlive(WeakReference[] targets) => Array.Exists(targets, target => target.IsAlive);

    private static void CollectAndFinalize()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
