using System.Runtime.InteropServices;

namespace Shutdown;

// Has the process linger after Shutdown and the profiler's destructors, while other threads run on.
// profiler/layer/inherit/slow_exit.c does that; without corcheck the exit is an ordinary one.
internal static unsafe class SlowExit
{
    private static readonly State* Shared = (State*)NativeMemory.AllocZeroed((nuint)sizeof(State));

    [StructLayout(LayoutKind.Sequential)]
    private struct State
    {
        public int StepsTaken;
        public int IsLingering;
    }

    public static bool IsLingering => Volatile.Read(ref Shared->IsLingering) != 0;

    public static int Step() => Interlocked.Increment(ref Shared->StepsTaken);

    /// <summary>The process lingers until Step has been called that often, or not at all for that long.</summary>
    public static void Request(int steps, int milliseconds)
    {
        if (Host.Current.WitnessExport("corcheck_exit_slowly") is not 0 and nint export)
        {
            ((delegate* unmanaged<State*, int, int, void>)export)(Shared, steps, milliseconds);
        }
    }
}
