using System.Runtime.InteropServices;

namespace Sampling;

// Lets an app stay in one place until the reference's sampler has seen it there.
internal static unsafe class Sampler
{
    // A round that is under way may have passed this thread already.
    public const int Enough = 2;

    // Null without the reference.
    public static readonly long* Rounds = Find();

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Spin()
    {
        if (Rounds != null)
        {
            for (long end = Volatile.Read(ref *Rounds) + Enough; Volatile.Read(ref *Rounds) < end;)
            {
            }
        }

        return 1;
    }

    private static long* Find() =>
        Environment.GetEnvironmentVariable("CORECLR_ENABLE_PROFILING") == "1"
        && Environment.GetEnvironmentVariable("CORCHECK_SAMPLE_INTERVAL") is not null
        && NativeLibrary.TryLoad(Environment.GetEnvironmentVariable("CORECLR_PROFILER_PATH") ?? "", out nint library)
        && NativeLibrary.TryGetExport(library, "corcheck_sample_rounds", out nint rounds)
            ? (long*)rounds
            : null;
}
