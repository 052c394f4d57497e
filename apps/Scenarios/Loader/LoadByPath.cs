using System.Reflection;

namespace Loader;

public static class LoadByPath
{
    public static void Run()
    {
        Assembly first = Assembly.LoadFrom(Plugins.PathOf("Plugin.dll"));
        Assembly second = Assembly.LoadFrom(Plugins.PathOf("Plugin.dll"));
        Expect.True(ReferenceEquals(first, second));
        Expect.Equal(Plugins.Answer, Plugins.Ask(first));
    }
}
