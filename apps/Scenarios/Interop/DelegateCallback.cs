using System.Runtime.InteropServices;

namespace Interop;

public static unsafe class DelegateCallback
{
    private delegate int Comparer(int* first, int* second);

    public static void Run()
    {
        // Two items take exactly one comparison, whatever the algorithm.
        int* items = stackalloc[] { -2, 1 };
        Comparer comparer = CompareMagnitudes;
        Libc.qsort(items, 2, sizeof(int), Marshal.GetFunctionPointerForDelegate(comparer));
        GC.KeepAlive(comparer);
        Expect.Equal((1, -2), (items[0], items[1]));
    }

    private static int CompareMagnitudes(int* first, int* second) => Libc.abs(*first) - Libc.abs(*second);
}
