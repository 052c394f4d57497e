using System.Runtime.Loader;

namespace Signals;

// For a test whose subject handles SIGPROF: the signal interrupts a collectible module's code.
public static class FromCollectible
{
    public static void Run() =>
        new AssemblyLoadContext("copy", isCollectible: true)
            .LoadFromAssemblyPath(typeof(FromCollectible).Assembly.Location)
            .GetType("Signals.FromCollectible")!.GetMethod(nameof(Interrupt))!.Invoke(null, null);

    public static void Interrupt() => Native.SendToProcess(Native.SIGPROF);
}
