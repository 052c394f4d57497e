using System.Reflection;
using System.Runtime.Loader;
using System.Text;
using Loader;

namespace Attach;

public static class ReusedIds
{
    public static void Run()
    {
        Reload.UseUpReservedAddresses();
        string plugin = Encoding.Latin1.GetString(File.ReadAllBytes(Plugins.PathOf("Plugin.dll")));
        foreach (string name in new[] { "Plugin", "Second", "Third0", "Fourth" })
        {
            _ = Collector.Reclaims(Visit(Encoding.Latin1.GetBytes(plugin.Replace("Plugin", name))));
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference Visit(byte[] image)
    {
        var context = new AssemblyLoadContext("plugins", isCollectible: true);
        Assembly assembly = context.LoadFromStream(new MemoryStream(image));
        Attachment.Attach();
        Expect.Equal(Plugins.Answer, Plugins.Ask(assembly));
        Attachment.Detach();
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
}
