using System.Runtime.Loader;
using Loader;

namespace Attach;

public static class CatchUp
{
    public static void Run()
    {
        using var started = new ManualResetEventSlim();
        using var attached = new ManualResetEventSlim();
        var early = new Thread(() =>
        {
            started.Set();
            attached.Wait();
            Expect.Equal(3, OnEarlyThread());
        })
        { Name = "early" };
        early.Start();
        started.Wait();
        Expect.Equal(Plugins.Answer, Plugins.Ask(Activity.LoadPlugin(AssemblyLoadContext.Default)));
        Expect.Equal(1, Before());

        Attachment.Attach();

        Expect.Equal(1, Before());
        Expect.Equal(2, After());
        attached.Set();
        early.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Before() => 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int After() => 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int OnEarlyThread() => 3;
}
