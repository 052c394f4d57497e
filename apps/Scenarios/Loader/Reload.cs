using System.Text;

namespace Loader;

public static class Reload
{
    public static void Run()
    {
        UseUpReservedAddresses();
        byte[] plugin = File.ReadAllBytes(Plugins.PathOf("Plugin.dll"));

        // Images of one layout are likely to get the same addresses, and so the same IDs.
        foreach (string name in new[] { "Plugin", "Second", "Plugin" })
        {
            byte[] image = Encoding.Latin1.GetBytes(Encoding.Latin1.GetString(plugin).Replace("Plugin", name));
            Plugins.UseAndUnload(context => context.LoadFromStream(new MemoryStream(image)));
        }
    }

    // The runtime takes its first 2 GiB or so of addresses from a range in which it reuses none.
    // The memory is never touched.
    internal static void UseUpReservedAddresses()
    {
        const int RoomForHeader = 4096;
        try
        {
            for (int size = 1 << 30; size >= 1 << 16; size /= 2)
            {
                RuntimeHelpers.AllocateTypeAssociatedMemory(typeof(Reload), size - RoomForHeader);
            }
        }
        catch (OutOfMemoryException)
        {
            // Under a limit on address space the names must still be right, with or without reuse.
        }
    }
}
