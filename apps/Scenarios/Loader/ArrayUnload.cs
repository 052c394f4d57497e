using System.Reflection;

namespace Loader;

public static class ArrayUnload
{
    // The second load gets the chance to reuse the IDs of the first.
    public static void Run()
    {
        for (int round = 0; round < 2; round++)
        {
            Plugins.UseAndUnload(context => WithArrays(context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll"))));
        }
    }

    private static Assembly WithArrays(Assembly plugin)
    {
        Array tokens = Array.CreateInstance(plugin.GetType("Plugin.Token")!, 2);
        Expect.Equal(2, Array.CreateInstance(tokens.GetType(), 2, 2).Rank);
        return plugin;
    }
}
