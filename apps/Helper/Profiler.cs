// The link to the reference profiler. profiler/reference/wrap_helper.c is its other end.
using System.Runtime.CompilerServices;

namespace Corcheck;

internal static unsafe class Profiler
{
    private const int KnownVersion = 1;

    /// <summary>Null if there is no profiler to talk to.</summary>
    public static readonly Functions* Connected;

    static Profiler()
    {
        Functions* functions = Gate();
        if (functions != null && functions->Version == KnownVersion)
        {
            Connected = functions;
            var methods = new Methods { Enter = &Calls.Enter, Exit = &Calls.Exit, ExitWithResult = &Calls.Exit };
            functions->Connect(&methods);
        }
    }

    // The profiler replaces this body. Unoptimised, it is compiled exactly once.
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static Functions* Gate() => null;

#pragma warning disable CS0649 // The profiler fills these in.
    public struct Functions
    {
        public nint Version;
        public delegate* unmanaged<Methods*, void> Connect;
        public delegate* unmanaged<int> Flush;
        public delegate* unmanaged<char*, int, int, int> Want;
        public delegate* unmanaged<nint, void> Entered;
        public delegate* unmanaged<nint, int, char*, int, long, void> Exited;
    }
#pragma warning restore CS0649

    public struct Methods
    {
        public delegate*<nint, long> Enter;
        public delegate*<long, object?, nint, void> Exit;
        public delegate*<long, object?, TypedReference, nint, void> ExitWithResult;
    }
}
