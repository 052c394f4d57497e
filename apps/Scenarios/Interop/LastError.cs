using System.Runtime.InteropServices;

namespace Interop;

// Each call fails with another error than the one before, so that a stale value cannot pass.
public static partial class LastError
{
    private const int ENOENT = 2;
    private const int EBADF = 9;
    private const int ERROR_FILE_NOT_FOUND = 2;
    private const int ERROR_INVALID_HANDLE = 6;

    public static void Run()
    {
        string missing = Path.Join(AppContext.BaseDirectory, "missing");
        bool windows = OperatingSystem.IsWindows();
        (int, int) notFound = windows ? (0, ERROR_FILE_NOT_FOUND) : (-1, ENOENT);
        (int, int) notOpen = windows ? (0, ERROR_INVALID_HANDLE) : (-1, EBADF);
        Expect.Equal(notFound, (windows ? RemoveDirectoryW(missing) : rmdir(missing), Marshal.GetLastPInvokeError()), "LibraryImport's result and errno");
        Expect.Equal(notOpen, (windows ? SetEvent(0) : dup(-1), Marshal.GetLastPInvokeError()), "DllImport's result and errno");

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
        Expect.Equal(notOpen, (windows ? CloseHandle(0) : close(-1), Marshal.GetLastSystemError()), "a bare call's result and errno");
    }

    // The generated code reads errno by a managed call, which can be hooked.
    [LibraryImport("libc", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int rmdir(string path);

    [LibraryImport("kernel32", SetLastError = true, StringMarshalling = StringMarshalling.Utf16)]
    private static partial int RemoveDirectoryW(string path);

    // The runtime's own stub reads errno.
    [DllImport("libc", SetLastError = true)]
    private static extern int dup(int descriptor);

    [DllImport("kernel32", SetLastError = true)]
    private static extern int SetEvent(nint handle);

    [DllImport("libc")]
    private static extern int close(int descriptor);

    [DllImport("kernel32")]
    private static extern int CloseHandle(nint handle);
}
