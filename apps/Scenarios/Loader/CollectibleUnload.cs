namespace Loader;

public static class CollectibleUnload
{
    public static void Run() =>
        Plugins.UseAndUnload(context => context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll")));
}
