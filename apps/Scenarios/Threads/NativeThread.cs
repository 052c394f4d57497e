using System.Runtime.InteropServices;

namespace Threads;

public static unsafe class NativeThread
{
    public static void Run()
    {
        Expect.Equal(0, Pthreads.pthread_create(out nint thread, 0, &CalledIn, 41));
        Expect.Equal(0, Pthreads.pthread_join(thread, out nint result));
        Expect.Equal(42, result);
        Pthreads.AwaitCleanUp();
    }

    [UnmanagedCallersOnly]
    private static nint CalledIn(nint argument)
    {
        Thread.CurrentThread.Name = "native";
        return argument + 1;
    }
}
