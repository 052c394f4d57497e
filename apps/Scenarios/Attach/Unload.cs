using System.Runtime.Loader;
using Loader;

namespace Attach;

public static class Unload
{
    public static void Run() => _ = Collector.Reclaims(LoadAndAttach());

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference LoadAndAttach()
    {
        var context = new AssemblyLoadContext("plugins", isCollectible: true);
        Expect.Equal(Plugins.Answer, Plugins.Ask(Activity.LoadPlugin(context)));
        Attachment.Attach();
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
}
