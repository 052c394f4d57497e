// Whether a callee is inlined is up to the profiler, so either way passes.
// The log shows what the app saw, by which of two methods is compiled.
using System.Diagnostics;

namespace Jit;

public static class Inlining
{
    public static void Run()
    {
        bool sawFrame = Callee();
        Expect.Equal(sawFrame, sawFrame ? SawCalleeFrame() : SawNoCalleeFrame());
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static bool Callee() => CallingFrame() == nameof(Callee);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string CallingFrame()
    {
        string name = new StackFrame(1).GetMethod()!.Name;
        Expect.True(name is nameof(Callee) or nameof(Run));
        return name;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool SawCalleeFrame() => true;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool SawNoCalleeFrame() => false;
}
