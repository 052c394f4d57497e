using System.Reflection.Emit;

namespace Jit;

public static class DynamicMethodCompiled
{
    public static void Run()
    {
        var method = new DynamicMethod("AddSeven", typeof(int), [typeof(int)], typeof(DynamicMethodCompiled).Module);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldc_I4_7);
        il.Emit(OpCodes.Add);
        il.Emit(OpCodes.Ret);

        Func<int, int> addSeven = method.CreateDelegate<Func<int, int>>();
        Expect.Equal(8, addSeven(1));
        Expect.Equal(9, addSeven(2));
    }
}
