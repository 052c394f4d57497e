// What the checking layer knows of one method's new body; profiler/layer/state/rewrites.h is the other side.
// This is in the runner so that a scenario's own log is the same with the layer and without.
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Corcheck;

// What is called often is optimised from the start, so that it is not being promoted when the app exits.
public sealed unsafe class Rewritten
{
    private const uint Requested = 1, Compiled = 4, Declined = 16, Rejitted = 32, Rejected = 128;

    // These are null without the layer.
    private readonly delegate* unmanaged<int> mayRejit;
    private readonly delegate* unmanaged<byte*, int, uint> stages;
    private readonly delegate* unmanaged<byte*, int, void> called, calledAgain;

    private readonly byte[] module;
    private readonly int token;
    private readonly double patience;
    private int waited;

    public Rewritten(Type type, string method)
        : this(type.Module.Name, type.GetMethod(method, BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static)!.MetadataToken)
    {
    }

    internal Rewritten(string moduleName, int methodToken)
    {
        (module, token) = (Encoding.UTF8.GetBytes(moduleName + '\0'), methodToken);
        patience = 1000 * double.Parse(Environment.GetEnvironmentVariable("CORCHECK_REJIT_WAIT") ?? "0", CultureInfo.InvariantCulture);
        if (Environment.GetEnvironmentVariable("CORCHECK_LAYER") is not string path)
        {
            return;
        }

        nint layer = NativeLibrary.Load(path);
        mayRejit = (delegate* unmanaged<int>)NativeLibrary.GetExport(layer, "corcheck_may_rejit");
        stages = (delegate* unmanaged<byte*, int, uint>)NativeLibrary.GetExport(layer, "corcheck_rewrite_stages");
        called = (delegate* unmanaged<byte*, int, void>)NativeLibrary.GetExport(layer, "corcheck_rewrite_called");
        calledAgain = (delegate* unmanaged<byte*, int, void>)NativeLibrary.GetExport(layer, "corcheck_rewrite_called_again");
        ((delegate* unmanaged<void>)NativeLibrary.GetExport(layer, "corcheck_watch_rewrites"))();
    }

    public bool MayBeRejitted => mayRejit != null && mayRejit() != 0;

    /// <summary>A ReJIT's body has been compiled. That too gives the method new code.</summary>
    public bool IsRejitted
    {
        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        get => HasReached(Rejitted);
    }

    internal static bool HasLayer { get; } = Environment.GetEnvironmentVariable("CORCHECK_LAYER") is not null;

    internal bool IsPending => MayBeRejitted && !HasReached(Compiled | Declined);

    internal bool IsRequested => HasReached(Requested);

    internal bool IsCompiled => HasReached(Compiled);

    /// <summary>No body of the profiler's is coming.</summary>
    internal bool IsGivenUp => HasReached(Declined | Rejected);

    internal double PatienceMilliseconds => patience;

    /// <summary>Calls one of the layer's functions that change how it follows rewrites, if there is a layer.</summary>
    internal static void Ask(string function)
    {
        if (Environment.GetEnvironmentVariable("CORCHECK_LAYER") is string path)
        {
            ((delegate* unmanaged<void>)NativeLibrary.GetExport(NativeLibrary.Load(path), function))();
        }
    }

    /// <summary>After a call of the method: pauses and returns true, if it ran the old body and a ReJIT may yet come.</summary>
    public bool AwaitsRejit() => IsPending && Pause();

    /// <summary>Says that the method has run in later code than its first. The layer logs that, if it has
    /// seen one body of the profiler's compiled twice.</summary>
    public void NoteNewCode() => Tell(calledAgain);

    /// <summary>Says that a call which began after the new body was compiled has ended.</summary>
    internal void NoteCalled() => Tell(called);

    /// <summary>False once patience has run out. The pauses double, so that the calls are too few to make the method hot.</summary>
    internal bool Pause()
    {
        if (waited >= patience)
        {
            return false;
        }

        Thread.Sleep(waited + 1);
        waited += waited + 1;
        return true;
    }

    private void Tell(delegate* unmanaged<byte*, int, void> function)
    {
        if (function == null)
        {
            return;
        }

        fixed (byte* name = module)
        {
            function(name, token);
        }
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private bool HasReached(uint anyOf)
    {
        fixed (byte* name = module)
        {
            return stages != null && (stages(name, token) & anyOf) != 0;
        }
    }
}
