using System.Runtime.InteropServices;

namespace Hooks;

// Probes in these methods' IL may change errno, and hooks may not. So the app does not insist on
// the value: it calls NoteErrnoLost, for the log to show. On Windows it is the thread's last error.
// No helper chooses the system's call, since it would be hooked too.
public static unsafe class Errno
{
    private const int EBADF = 9;
    private const int ERROR_INVALID_HANDLE = 6;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        int error = OperatingSystem.IsWindows() ? ERROR_INVALID_HANDLE : EBADF;
        Expect.True(OperatingSystem.IsWindows() ? CloseHandle(0) == 0 : close(-1) == -1, "that the call fails");

        // Binds the framework's own P/Invoke now, so that only hooks run between a write and its read.
        Marshal.GetLastSystemError();

        FailAndReturn();
        if (Marshal.GetLastSystemError() != error)
        {
            NoteErrnoLost();
        }

        _ = OperatingSystem.IsWindows() ? CloseHandle(0) : close(-1);
        if (Read() != error)
        {
            NoteErrnoLost();
        }

        // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
        delegate*<int> readByTailCall = &ReadByTailCall;
        _ = OperatingSystem.IsWindows() ? CloseHandle(0) : close(-1);
        if (readByTailCall() != error)
        {
            NoteErrnoLost();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void FailAndReturn() => _ = OperatingSystem.IsWindows() ? CloseHandle(0) : close(-1);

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

    [DllImport("kernel32")]
    private static extern int CloseHandle(nint handle);
}
