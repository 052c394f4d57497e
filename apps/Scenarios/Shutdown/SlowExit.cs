using System.Runtime.InteropServices;

namespace Shutdown;

// Has the process linger after Shutdown and the profiler's destructors, while other threads run on.
// profiler/layer/inherit/slow_exit.c does that; without corcheck the exit is an ordinary one.
internal static unsafe class SlowExit
{
    private static readonly int* Progress = (int*)NativeMemory.AllocZeroed(sizeof(int));

    public static int Step() => Interlocked.Increment(ref *Progress);

    /// <summary>The process lingers until Step has been called that often, or the time is up.</summary>
    public static void Request(int steps, int milliseconds)
    {
        if (NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "corcheck_exit_slowly", out nint export))
        {
            ((delegate* unmanaged<int*, int, int, void>)export)(Progress, steps, milliseconds);
        }
    }
}
