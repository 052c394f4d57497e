using System.Runtime.InteropServices;
using System.Runtime.Versioning;

namespace Interop;

// Hands an object to COM, and calls it as native code would: through its wrapper's vtable.
[SupportedOSPlatform("windows")]
public static unsafe class ComWrapper
{
    private const int FirstOwnSlot = 3; // after those of IUnknown

    [ComVisible(true)]
    [Guid("5A1C0DE0-7B3E-4C55-9D21-C0C4EC000201")]
    [InterfaceType(ComInterfaceType.InterfaceIsIUnknown)]
    public interface IDoubler
    {
        int Twice(int value);
    }

    public static void Run()
    {
        WeakReference wrapped = CallThroughWrapper();
        for (int i = 0; i < 3 && wrapped.IsAlive; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference CallThroughWrapper()
    {
        var doubler = new Doubler();
        nint wrapper = Marshal.GetComInterfaceForObject(doubler, typeof(IDoubler));
        var twice = (delegate* unmanaged<nint, int, int*, int>)(*(nint**)wrapper)[FirstOwnSlot];
        int result;
        Expect.Equal(0, twice(wrapper, 21, &result));
        Expect.Equal(42, result);
        Expect.Equal(new OverflowException().HResult, twice(wrapper, int.MaxValue, &result));
        Expect.Equal(0, Marshal.Release(wrapper));
        return new WeakReference(doubler);
    }

    [ComVisible(true)]
    [ClassInterface(ClassInterfaceType.None)]
    public sealed class Doubler : IDoubler
    {
        public int Twice(int value) => checked(2 * value);
    }
}
