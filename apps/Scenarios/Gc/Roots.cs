using System.Runtime.InteropServices;

namespace Gc;

public static class Roots
{
    private sealed class OnStack;

    private sealed class Interior
    {
        public int Field = 42;
    }

    private sealed class Strong;

    private sealed class Pinned;

    private sealed class Weak;

    private static Weak? weakTarget;

    public static void Run()
    {
        var onStack = new OnStack();
        ref int field = ref MakeInterior();
        (GCHandle strong, GCHandle pinned, GCHandle weak) = MakeHandles();
        nint address = pinned.AddrOfPinnedObject();

        GC.Collect();

        GC.KeepAlive(onStack);
        Expect.Equal(42, field);
        Expect.True(strong.Target is Strong);
        Expect.Equal(address, pinned.AddrOfPinnedObject());
        Expect.True(weak.Target == weakTarget);
        strong.Free();
        pinned.Free();
        weak.Free();
    }

    // These two are calls so that the objects they make are never on Run's stack.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ref int MakeInterior() => ref new Interior().Field;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static (GCHandle Strong, GCHandle Pinned, GCHandle Weak) MakeHandles() => (
        GCHandle.Alloc(new Strong()),
        GCHandle.Alloc(new Pinned(), GCHandleType.Pinned),
        GCHandle.Alloc(weakTarget = new Weak(), GCHandleType.Weak));
}
