using System.Runtime.InteropServices;

namespace Threads;

internal static unsafe class Pthreads
{
    /// <summary>Waits until the runtime has cleaned up after the native threads that were joined.</summary>
    public static void AwaitCleanUp()
    {
        // The finalizer thread does it. The first wait may join a pass already under way.
        GC.WaitForPendingFinalizers();
        GC.WaitForPendingFinalizers();
    }

    [DllImport("libc")]
    public static extern int pthread_create(
        out nint thread, nint attributes, delegate* unmanaged<nint, nint> start, nint argument);

    [DllImport("libc")]
    public static extern int pthread_join(nint thread, out nint result);
}
