using System.Runtime.InteropServices;

namespace Interop;

// Each call fails with another error than the one before, so that a stale value cannot pass.
public static partial class LastError
{
    private const int ENOENT = 2;
    private const int EBADF = 9;

    public static void Run()
    {
        string missing = Path.Join(AppContext.BaseDirectory, "missing");
        Expect.Equal((-1, ENOENT), (rmdir(missing), Marshal.GetLastPInvokeError()), "LibraryImport's result and errno");
        Expect.Equal((-1, EBADF), (dup(-1), Marshal.GetLastPInvokeError()), "DllImport's result and errno");

        // The framework picks the exception's type by errno.
        Exception? caught = null;
        try
        {
            Directory.GetFiles(missing);
        }
        catch (Exception exception)
        {
            caught = exception;
        }

        Expect.Equal(typeof(DirectoryNotFoundException), caught?.GetType());

        Marshal.SetLastSystemError(0);
        Expect.Equal((-1, EBADF), (close(-1), Marshal.GetLastSystemError()), "a bare call's result and errno");
    }

    // The generated code reads errno by a managed call, which can be hooked.
    [LibraryImport("libc", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int rmdir(string path);

    // The runtime's own stub reads errno.
    [DllImport("libc", SetLastError = true)]
    private static extern int dup(int descriptor);

    [DllImport("libc")]
    private static extern int close(int descriptor);
}
