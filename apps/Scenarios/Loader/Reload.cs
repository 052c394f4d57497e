using System.Text;

namespace Loader;

public static class Reload
{
    public static void Run()
    {
        byte[] plugin = File.ReadAllBytes(Plugins.PathOf("Plugin.dll"));

        // Images of one layout are likely to get the same addresses, and so the same IDs.
        foreach (string name in new[] { "Plugin", "Second", "Plugin" })
        {
            byte[] image = Encoding.Latin1.GetBytes(Encoding.Latin1.GetString(plugin).Replace("Plugin", name));
            Plugins.UseAndUnload(context => context.LoadFromStream(new MemoryStream(image)));
        }
    }
}
