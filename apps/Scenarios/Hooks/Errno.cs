using System.Runtime.InteropServices;

namespace Hooks;

public static unsafe class Errno
{
    private const int EBADF = 9;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        // Binds the framework's own P/Invoke now, so that only hooks run between a write and its read.
        Marshal.GetLastSystemError();

        FailAndReturn();
        Expect.Equal(EBADF, Marshal.GetLastSystemError(), "errno after the leave hook");

        _ = close(-1);
        Expect.Equal(EBADF, Read(), "errno after the enter hook");

        // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
        delegate*<int> readByTailCall = &ReadByTailCall;
        _ = close(-1);
        Expect.Equal(EBADF, readByTailCall(), "errno after the enter and tailcall hooks");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void FailAndReturn() => _ = close(-1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Read() => Marshal.GetLastSystemError();

    private static int ReadByTailCall() => Read();

    // Without SetLastError the runtime keeps no copy: the value is in errno alone.
    [DllImport("libc")]
    private static extern int close(int descriptor);
}
