using System.Reflection.Emit;
using Loader;

namespace Shutdown;

// Assemblies, modules, classes and dynamic methods come and go.
public static class WhileLoading
{
    public static void Run() => Busy.ThroughExit(LoadAndDrop, late: 6);

    private static void LoadAndDrop()
    {
        Plugins.Use(context => context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll")));
        var method = new DynamicMethod("Brief", null, null);
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
        GC.Collect();
        Thread.Sleep(3);
    }
}
