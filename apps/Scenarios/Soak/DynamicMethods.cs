using System.Reflection.Emit;
using Loader;

namespace Soak;

public static class DynamicMethods
{
    private const int InRound = 64;

    private static int defined;

    public static void Run() => new Cycle("dynamic method that was collected", least: 1024, bound: 8192).Repeat(Round);

    private static int Round()
    {
        var methods = new WeakReference[InRound];
        foreach (ref WeakReference method in methods.AsSpan())
        {
            method = CallAndDrop(defined++);
        }

        return Collector.Reclaims(methods) ? InRound : 0;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference CallAndDrop(int number)
    {
        var method = new DynamicMethod(Cycle.Name(number), typeof(int), [], typeof(DynamicMethods).Module);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        Expect.Equal(number, method.CreateDelegate<Func<int>>()());
        return new WeakReference(method, trackResurrection: true);
    }
}
