using System.Runtime.InteropServices;

namespace Interop;

internal static unsafe class Libc
{
    [DllImport("libc")]
    public static extern int abs(int value);

    [DllImport("libc")]
    public static extern nuint strlen([MarshalAs(UnmanagedType.LPUTF8Str)] string text);

    [DllImport("libc")]
    public static extern void qsort(int* items, nuint count, nuint size, nint compare);
}
