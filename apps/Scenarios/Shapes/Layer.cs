using System.Runtime.InteropServices;
using System.Text;

namespace Shapes;

// As in profiler/layer/state/rewrites.c.
[Flags]
internal enum Stages : uint
{
    Requested = 1,
    Rewritten = 2,
    Compiled = 4,
    Executed = 8,
    Declined = 16,
    Rejected = 128,
}

/// <summary>What the checking layer knows of the profiler's rewrites.</summary>
internal sealed unsafe class Layer(nint library)
{
    private readonly delegate* unmanaged<int> mayRejit =
        (delegate* unmanaged<int>)NativeLibrary.GetExport(library, "corcheck_may_rejit");

    private readonly delegate* unmanaged<byte*, int, Stages> stages =
        (delegate* unmanaged<byte*, int, Stages>)NativeLibrary.GetExport(library, "corcheck_rewrite_stages");

    private readonly delegate* unmanaged<byte*, int, void> called =
        (delegate* unmanaged<byte*, int, void>)NativeLibrary.GetExport(library, "corcheck_rewrite_called");

    public bool MayRejit => mayRejit() != 0;

    /// <summary>Has the layer follow rewrites from now on. Null if the app runs without it.</summary>
    public static Layer? Watch()
    {
        if (Environment.GetEnvironmentVariable("CORCHECK_LAYER") is not string path)
        {
            return null;
        }

        nint library = NativeLibrary.Load(path);
        ((delegate* unmanaged<void>)NativeLibrary.GetExport(library, "corcheck_watch_rewrites"))();
        return new Layer(library);
    }

    public Stages StagesOf(CorpusMethod method)
    {
        fixed (byte* module = NameOf(method))
        {
            return stages(module, method.Token);
        }
    }

    public void NoteCalled(CorpusMethod method)
    {
        fixed (byte* module = NameOf(method))
        {
            called(module, method.Token);
        }
    }

    private static byte[] NameOf(CorpusMethod method) => Encoding.UTF8.GetBytes(method.Module + '\0');
}
