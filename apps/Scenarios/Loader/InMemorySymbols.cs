using System.Reflection;

namespace Loader;

public static class InMemorySymbols
{
    public static void Run()
    {
        byte[] image = File.ReadAllBytes(Plugins.PathOf("Plugin.dll"));
        byte[] symbols = File.ReadAllBytes(Plugins.PathOf("Plugin.pdb"));
        Expect.Equal(Plugins.Answer, Plugins.Ask(Assembly.Load(image)));
        Expect.Equal(Plugins.Answer, Plugins.Ask(Assembly.Load(image, symbols)));
    }
}
