// Loads, calls and unloads Plugin.dll, which the scenarios do not reference.
using System.Reflection;
using System.Runtime.Loader;

namespace Loader;

internal static class Plugins
{
    public const int Answer = 42;

    public static string PathOf(string file) => Path.Join(AppContext.BaseDirectory, file);

    // Not Invoke, which may emit and compile a stub.
    public static unsafe int Ask(Assembly plugin)
    {
        MethodInfo answer = plugin.GetType(plugin.GetName().Name + ".Greeter")!.GetMethod("Answer")!;
        int result = ((delegate*<int>)answer.MethodHandle.GetFunctionPointer())();
        GC.KeepAlive(answer);
        return result;
    }

    /// <summary>Loads a plugin into a collectible context, calls it, and waits until it is gone.
    /// A profiler's managed helper may keep it loaded, so only the log says whether it went.</summary>
    public static void UseAndUnload(Func<AssemblyLoadContext, Assembly> load) => _ = Collector.Reclaims(Use(load));

    // A frame of its own, so that no reference to the context outlives it.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static WeakReference Use(Func<AssemblyLoadContext, Assembly> load)
    {
        var context = new AssemblyLoadContext("plugins", isCollectible: true);
        Expect.Equal(Answer, Ask(load(context)));
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
}
