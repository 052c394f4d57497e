// What the checking layer knows of one method's new body; profiler/layer/state/rewrites.h is the other side.
// This is in the runner so that a scenario's own log is the same with the layer and without.
using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;

namespace Corcheck;

public sealed unsafe class Rewritten
{
    private const uint Compiled = 4, Declined = 16, Rejitted = 32;

    private readonly nint layer;
    private readonly byte[] module;
    private readonly int token;
    private int waited;

    public Rewritten(Type type, string method)
    {
        module = Encoding.UTF8.GetBytes(type.Module.Name + '\0');
        token = type.GetMethod(method, BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static)!.MetadataToken;
        if (Environment.GetEnvironmentVariable("CORCHECK_LAYER") is string path)
        {
            layer = NativeLibrary.Load(path);
            ((delegate* unmanaged<void>)Export("corcheck_watch_rewrites"))();
        }
    }

    public bool MayBeRejitted => layer != 0 && ((delegate* unmanaged<int>)Export("corcheck_may_rejit"))() != 0;

    /// <summary>A ReJIT's body has been compiled. That too gives the method new code.</summary>
    public bool IsRejitted => (Stages() & Rejitted) != 0;

    internal bool IsPending => MayBeRejitted && (Stages() & (Compiled | Declined)) == 0;

    /// <summary>After a call of the method: pauses and returns true, if it ran the old body and a ReJIT may yet come.</summary>
    public bool AwaitsRejit() => IsPending && Pause();

    /// <summary>Says that the method has run in later code than its first. The layer logs that, if it has
    /// seen one body of the profiler's compiled twice.</summary>
    public void NoteNewCode()
    {
        if (layer == 0)
        {
            return;
        }

        fixed (byte* name = module)
        {
            ((delegate* unmanaged<byte*, int, void>)Export("corcheck_rewrite_called_again"))(name, token);
        }
    }

    /// <summary>False once patience has run out. The pauses double, so that the calls are too few to make the method hot.</summary>
    internal bool Pause()
    {
        double patience = double.Parse(Environment.GetEnvironmentVariable("CORCHECK_REJIT_WAIT") ?? "0", CultureInfo.InvariantCulture);
        if (waited >= 1000 * patience)
        {
            return false;
        }

        Thread.Sleep(waited + 1);
        waited += waited + 1;
        return true;
    }

    private nint Export(string name) => NativeLibrary.GetExport(layer, name);

    private uint Stages()
    {
        fixed (byte* name = module)
        {
            return layer == 0 ? 0 : ((delegate* unmanaged<byte*, int, uint>)Export("corcheck_rewrite_stages"))(name, token);
        }
    }
}
