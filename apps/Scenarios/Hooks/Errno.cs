using System.Runtime.InteropServices;

namespace Hooks;

// Probes in these methods' IL may change errno, and hooks may not. So the app does not insist on
// the value: it calls NoteErrnoLost, for the log to show.
public static unsafe class Errno
{
    private const int EBADF = 9;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        Expect.Equal(-1, close(-1));

        // Binds the framework's own P/Invoke now, so that only hooks run between a write and its read.
        Marshal.GetLastSystemError();

        FailAndReturn();
        if (Marshal.GetLastSystemError() != EBADF)
        {
            NoteErrnoLost();
        }

        _ = close(-1);
        if (Read() != EBADF)
        {
            NoteErrnoLost();
        }

        // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
        delegate*<int> readByTailCall = &ReadByTailCall;
        _ = close(-1);
        if (readByTailCall() != EBADF)
        {
            NoteErrnoLost();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void FailAndReturn() => _ = close(-1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Read() => Marshal.GetLastSystemError();

    private static int ReadByTailCall() => Read();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteErrnoLost()
    {
    }

    // Without SetLastError the runtime keeps no copy: the value is in errno alone.
    [DllImport("libc")]
    private static extern int close(int descriptor);
}
