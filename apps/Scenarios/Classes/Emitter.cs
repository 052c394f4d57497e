// Defines and calls methods whose names C# cannot spell.
using System.Reflection;
using System.Reflection.Emit;

namespace Classes;

internal static class Emitter
{
    private const int Answer = 42;

    public static unsafe void CallMethod(string typeName, string methodName)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run);
        TypeBuilder type = assembly.DefineDynamicModule("Emitted").DefineType(typeName);
        MethodAttributes attributes = MethodAttributes.Public | MethodAttributes.Static;
        ReturnAnswer(type.DefineMethod(methodName, attributes, typeof(int), []).GetILGenerator());
        MethodInfo method = type.CreateType().GetMethods(BindingFlags.Public | BindingFlags.Static)[0];
        Expect.Equal(Answer, ((delegate*<int>)method.MethodHandle.GetFunctionPointer())());
    }

    public static void CallDynamicMethod(string name)
    {
        var method = new DynamicMethod(name, typeof(int), [], typeof(Emitter).Module);
        ReturnAnswer(method.GetILGenerator());
        Expect.Equal(Answer, method.CreateDelegate<Func<int>>()());
    }

    private static void ReturnAnswer(ILGenerator il)
    {
        il.Emit(OpCodes.Ldc_I4, Answer);
        il.Emit(OpCodes.Ret);
    }
}
