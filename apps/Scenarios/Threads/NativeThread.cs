using System.Runtime.InteropServices;

namespace Threads;

public static unsafe class NativeThread
{
    public static void Run()
    {
        Expect.Equal(0, pthread_create(out nint thread, 0, &CalledIn, 41));
        Expect.Equal(0, pthread_join(thread, out nint result));
        Expect.Equal(42, result);

        // The finalizer thread cleans up after it. The first wait may join a pass already under way.
        GC.WaitForPendingFinalizers();
        GC.WaitForPendingFinalizers();
    }

    [UnmanagedCallersOnly]
    private static nint CalledIn(nint argument)
    {
        Thread.CurrentThread.Name = "native";
        return argument + 1;
    }

    [DllImport("libc")]
    private static extern int pthread_create(
        out nint thread, nint attributes, delegate* unmanaged<nint, nint> start, nint argument);

    [DllImport("libc")]
    private static extern int pthread_join(nint thread, out nint result);
}
