using System.Globalization;
using System.Runtime.InteropServices;

namespace Sampling;

// Where the layer can stop a sampler; profiler/layer/inject/linux/sampler/trap.h explains each.
internal enum Trap
{
    Nothing,
    Suspension,
    ThreadId,
    CollectibleId,
    AnyCall,
}

// The sampler of a profiler under the layer, which samples at a pace of its own.
internal static unsafe class Subject
{
    // A sample that is under way may have passed this thread already.
    private const int Enough = 2;

    // Many profilers prepare to sample and never do, so the wait for a first sample is short.
    private const int FirstMilliseconds = 250, LaterMilliseconds = 1000;

    private static readonly nint Layer =
        Environment.GetEnvironmentVariable("CORCHECK_LAYER") is string path ? NativeLibrary.Load(path) : 0;

    private static readonly delegate* unmanaged<int> Samples = (delegate* unmanaged<int>)Export("samples");
    private static readonly delegate* unmanaged<int> SuspendedSamples = (delegate* unmanaged<int>)Export("suspended_samples");
    private static readonly delegate* unmanaged<int> IsTrapped = (delegate* unmanaged<int>)Export("is_sampler_trapped");

    private static readonly long Patience =
        Environment.GetEnvironmentVariable("CORCHECK_SAMPLE_WAIT") is { Length: > 0 } seconds
            ? (long)(1000 * double.Parse(seconds, CultureInfo.InvariantCulture))
            : 0;

    /// <summary>False if nothing suggests a sampler, and once it has been waited for in vain.</summary>
    public static bool MaySample { get; private set; } =
        Layer != 0 && (Patience > 0 || ((delegate* unmanaged<int>)Export("may_sample"))() != 0);

    /// <summary>Keeps a core busy until this thread has been sampled, as a timer of CPU time needs.</summary>
    public static void AwaitSamples() => Spin(Visit(Trap.Nothing));

    /// <summary>The same, but the sampler is stopped if it comes to the trap first.</summary>
    public static void AwaitTrap(Trap trap) => Spin(Visit(trap));

    public static void Ignore() => MaySample = false;

    public static void Release() => Set(Trap.Nothing);

    public static void NoteUnloaded()
    {
        if (Layer != 0)
        {
            ((delegate* unmanaged<void>)Export("note_unloaded"))();
        }
    }

    /// <summary>Sets the trap, and returns a test for whether the wait is over.</summary>
    public static Func<bool> Visit(Trap trap)
    {
        if (!MaySample)
        {
            return () => true;
        }

        int before = Samples(), suspendedBefore = SuspendedSamples();
        long start = Environment.TickCount64;
        Set(trap);
        return () =>
        {
            long waited = Environment.TickCount64 - start;

            // Other samplers count in bursts, and may yet have to look at what they have collected.
            bool isEnough = SuspendedSamples() - suspendedBefore >= Enough
                || (Samples() - before >= Enough && SuspendedSamples() == 0
                    && waited >= (trap == Trap.CollectibleId ? Math.Max(Patience, FirstMilliseconds) : 0));
            bool isTrapped = IsTrapped() != 0;
            if (!isEnough && !isTrapped && waited < Math.Max(Patience, Samples() == 0 ? FirstMilliseconds : LaterMilliseconds))
            {
                return false;
            }

            bool sampled = Samples() != before;
            if (sampled)
            {
                ((delegate* unmanaged<void>)Export("note_sampled"))();
            }

            MaySample = sampled || isTrapped;
            return true;
        };
    }

    private static void Spin(Func<bool> isOver)
    {
        while (!isOver())
        {
            Thread.SpinWait(100);
        }
    }

    private static void Set(Trap trap)
    {
        if (Layer != 0)
        {
            ((delegate* unmanaged<Trap, void>)Export("trap_sampler"))(trap);
        }
    }

    private static nint Export(string name) => Layer == 0 ? 0 : NativeLibrary.GetExport(Layer, "corcheck_" + name);
}
