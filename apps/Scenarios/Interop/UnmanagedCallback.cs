using System.Runtime.InteropServices;

namespace Interop;

public static unsafe class UnmanagedCallback
{
    public static void Run()
    {
        // Two items take exactly one comparison, whatever the algorithm.
        int* items = stackalloc[] { -2, 1 };
        Libc.qsort(items, 2, sizeof(int), (nint)(delegate* unmanaged<int*, int*, int>)&CompareMagnitudes);
        Expect.Equal((1, -2), (items[0], items[1]));
    }

    [UnmanagedCallersOnly]
    private static int CompareMagnitudes(int* first, int* second) => Libc.abs(*first) - Libc.abs(*second);
}
