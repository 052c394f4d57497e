using System.Runtime.Loader;
using Attach;
using Loader;

namespace Notification;

public static class Everything
{
    public static void Run()
    {
        Expect.Equal(Plugins.Answer, Plugins.Ask(Activity.LoadPlugin(AssemblyLoadContext.Default)));
        Activity.OnThread("worker", Activity.ThrowAndCatch);
        GC.Collect();
    }
}
