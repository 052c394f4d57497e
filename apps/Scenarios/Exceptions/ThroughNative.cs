using System.Runtime.InteropServices;
using Interop;

namespace Exceptions;

// Only on Windows can an exception pass through native frames.
public static unsafe class ThroughNative
{
    private static int finallyRuns;

    private delegate int Comparer(int* first, int* second);

    private sealed class Failure : Exception;

    public static void Run()
    {
        int* items = stackalloc[] { 2, 1 };
        Comparer comparer = Compare;
        bool caught = false;
        try
        {
            Sort(items, Marshal.GetFunctionPointerForDelegate(comparer));
        }
        catch (Failure)
        {
            caught = true;
        }

        GC.KeepAlive(comparer);
        Expect.Equal((true, 1), (caught, finallyRuns));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Sort(int* items, nint compare) => Libc.qsort(items, 2, sizeof(int), compare);

    private static int Compare(int* first, int* second)
    {
        try
        {
            throw new Failure();
        }
        finally
        {
            finallyRuns++;
        }
    }
}
