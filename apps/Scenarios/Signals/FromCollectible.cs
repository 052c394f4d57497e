using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Signals;

// For a test whose subject raises a signal at this thread name, under a collectible module's frame.
public static class FromCollectible
{
    public static void Run() =>
        new AssemblyLoadContext("copy", isCollectible: true)
            .LoadFromAssemblyPath(typeof(FromCollectible).Assembly.Location)
            .GetType("Signals.FromCollectible")!.GetMethod(nameof(Interrupt))!.Invoke(null, null);

    // A tail call would leave no frame.
    [MethodImpl(MethodImplOptions.NoOptimization)]
    public static void Interrupt() => System.Threading.Thread.CurrentThread.Name = "!";
}
