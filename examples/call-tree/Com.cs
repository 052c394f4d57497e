// The class factory and the profiler as COM objects. Neither is freed, so references are not counted.
using System.Runtime.InteropServices;

namespace CallTree;

internal static unsafe class Com
{
    private const int NoInterface = unchecked((int)0x80004002), ClassNotAvailable = unchecked((int)0x80040111);

    private static readonly Guid Clsid = new("8D3C5E71-4B2A-4F96-A1C7-C0C4EC000102");
    private static readonly Guid IUnknown = new("00000000-0000-0000-C000-000000000046");
    private static readonly Guid IClassFactory = new("00000001-0000-0000-C000-000000000046");
    private static readonly Guid ICallback = new("176FBED1-A55C-4796-98CA-A9DA0EF883E7");
    private static readonly Guid ICallback2 = new("8A8CC829-CCF2-49FE-BBAE-0F022228071A");

    private static readonly nint Factory = NewObject(5, new()
    {
        [3] = (nint)(delegate* unmanaged<nint, nint, Guid*, nint*, int>)&CreateInstance,
    });

    private static readonly nint Callback = NewObject(80, new()
    {
        [3] = (nint)(delegate* unmanaged<nint, nint, int>)&Profiler.Initialize,
        [4] = (nint)(delegate* unmanaged<nint, int>)&Profiler.Shutdown,
        [62] = (nint)(delegate* unmanaged<nint, nuint, int>)&Tree.ExceptionUnwindFunctionEnter,
        [63] = (nint)(delegate* unmanaged<nint, int>)&Tree.ExceptionUnwindFunctionLeave,
        [66] = (nint)(delegate* unmanaged<nint, nuint, nuint, int>)&Tree.ExceptionCatcherEnter,
    });

    public static nint Method(nint instance, int place) => (*(nint**)instance)[place];

    public static void Release(nint instance) => ((delegate* unmanaged<nint, uint>)Method(instance, 2))(instance);

    public static nint Query(nint instance, Guid iid)
    {
        nint result;
        return ((delegate* unmanaged<nint, Guid*, nint*, int>)Method(instance, 0))(instance, &iid, &result) < 0 ? 0 : result;
    }

    [UnmanagedCallersOnly(EntryPoint = "DllGetClassObject")]
    private static int DllGetClassObject(Guid* clsid, Guid* iid, nint* result)
    {
        *result = 0;
        return *clsid == Clsid ? Answer(Factory, *iid, result) : ClassNotAvailable;
    }

    private static nint NewObject(int slots, Dictionary<int, nint> methods)
    {
        methods[0] = (nint)(delegate* unmanaged<nint, Guid*, nint*, int>)&QueryInterface;
        methods[1] = methods[2] = (nint)(delegate* unmanaged<uint>)&CountReference;
        var instance = (nint*)NativeMemory.Alloc((nuint)(1 + slots), (nuint)sizeof(nint));
        instance[0] = (nint)(instance + 1);
        for (int place = 0; place < slots; place++)
        {
            instance[1 + place] = methods.GetValueOrDefault(place, (nint)(delegate* unmanaged<int>)&Ignore);
        }

        return (nint)instance;
    }

    private static int Answer(nint self, Guid iid, nint* result)
    {
        bool own = self == Factory ? iid == IClassFactory : iid == ICallback || iid == ICallback2;
        *result = own || iid == IUnknown ? self : 0;
        return *result == 0 ? NoInterface : 0;
    }

    [UnmanagedCallersOnly]
    private static int QueryInterface(nint self, Guid* iid, nint* result) => Answer(self, *iid, result);

    [UnmanagedCallersOnly]
    private static int CreateInstance(nint self, nint outer, Guid* iid, nint* result) => Answer(Callback, *iid, result);

    [UnmanagedCallersOnly]
    private static uint CountReference() => 1;

    [UnmanagedCallersOnly]
    private static int Ignore() => 0;
}
