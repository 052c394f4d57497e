using System.Reflection;
using System.Runtime.Loader;
using Loader;

namespace Soak;

public static class Modules
{
    private const int InRound = 16;

    public static void Run() => new Cycle("module that was unloaded", least: 256, bound: 4608).Repeat(Round);

    // A profiler's managed helper may keep them loaded, and a record of a live module is no leak.
    private static int Round()
    {
        var contexts = new WeakReference[InRound];
        foreach (ref WeakReference context in contexts.AsSpan())
        {
            context = Use();
        }

        return Collector.Reclaims(contexts) ? InRound : 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe WeakReference Use()
    {
        var context = new AssemblyLoadContext("plugins", isCollectible: true);
        Assembly plugin = context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll"));
        MethodInfo answer = plugin.GetType("Plugin.Workload")!.GetMethod("Answer")!;
        Expect.Equal(Plugins.Answer, ((delegate*<int>)answer.MethodHandle.GetFunctionPointer())());
        GC.KeepAlive(answer);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
}
