using System.Runtime.InteropServices;

namespace Sampling;

// Lets an app stay in one place until a sampler has seen it there.
internal static unsafe class Sampler
{
    // A round that is under way may have passed this thread already.
    private const int Enough = 2;

    // Seconds of spinning. It is a count because reading a clock would add a frame to the stack.
    private const long Patience = 4_000_000_000;

    // Null without the reference, and once its sampler has been waited for in vain.
    private static long* rounds = Find();

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Spin()
    {
        long* counter = rounds;
        if (counter != null)
        {
            long end = Volatile.Read(ref *counter) + Enough;
            for (long spins = 0; Volatile.Read(ref *counter) < end; spins++)
            {
                if (spins == Patience)
                {
                    rounds = null;
                    break;
                }
            }
        }

        Subject.AwaitSamples();
        return 1;
    }

    /// <summary>Whether Spin waits for the reference, which is quick.</summary>
    public static bool IsReference => rounds != null;

    private static long* Find() =>
        Activation.IsEnabled
        && Environment.GetEnvironmentVariable("CORCHECK_SAMPLE_INTERVAL") is not null
        && NativeLibrary.TryLoad(Activation.Library ?? "", out nint library)
        && NativeLibrary.TryGetExport(library, "corcheck_sample_rounds", out nint export)
            ? (long*)export
            : null;
}
