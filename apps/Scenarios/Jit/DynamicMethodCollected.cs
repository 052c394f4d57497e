using System.Reflection.Emit;
using Loader;

namespace Jit;

public static class DynamicMethodCollected
{
    public static void Run()
    {
        Func<int> kept = Define("Kept").CreateDelegate<Func<int>>();
        Expect.True(Collector.Reclaims(CallAndDrop("First")));

        // The runtime recycles the first one's FunctionID.
        Expect.True(Collector.Reclaims(CallAndDrop("Second")));
        Expect.Equal(1, kept());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference CallAndDrop(string name)
    {
        DynamicMethod method = Define(name);
        Expect.Equal(1, method.CreateDelegate<Func<int>>()());
        return new WeakReference(method, trackResurrection: true);
    }

    private static DynamicMethod Define(string name)
    {
        var method = new DynamicMethod(name, typeof(int), [], typeof(DynamicMethodCollected).Module);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4_1);
        il.Emit(OpCodes.Ret);
        return method;
    }
}
