using System.Runtime.InteropServices;

namespace Threads;

public static unsafe class NativeThread
{
    public static void Run()
    {
        nint thread = Host.Current.StartThread(&CalledIn, 41);
        Expect.True(thread != 0);
        Expect.Equal(42, Host.Current.JoinThread(thread));
        NativeThreads.AwaitCleanUp();
    }

    [UnmanagedCallersOnly]
    private static nint CalledIn(nint argument)
    {
        Thread.CurrentThread.Name = "native";
        return argument + 1;
    }
}
