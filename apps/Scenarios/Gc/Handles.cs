using System.Runtime.InteropServices;

namespace Gc;

public static class Handles
{
    private sealed class Strong;

    private sealed class Pinned;

    private sealed class Weak;

    public static void Run()
    {
        var weakTarget = new Weak();
        GCHandle strong = GCHandle.Alloc(new Strong());
        GCHandle pinned = GCHandle.Alloc(new Pinned(), GCHandleType.Pinned);
        GCHandle weak = GCHandle.Alloc(weakTarget, GCHandleType.Weak);
        Expect.True(strong.Target is Strong);
        Expect.True(pinned.Target is Pinned);
        Expect.True(weak.Target == weakTarget);
        pinned.Free();
        weak.Free();
        strong.Free();
    }
}
