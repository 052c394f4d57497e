using System.Reflection;
using System.Reflection.Emit;

namespace Loader;

public static class DynamicAssembly
{
    public static void Run()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run);
        TypeBuilder greeter = assembly.DefineDynamicModule("Emitted").DefineType("Emitted.Greeter");
        ILGenerator il = greeter
            .DefineMethod("Answer", MethodAttributes.Public | MethodAttributes.Static, typeof(int), [])
            .GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, Plugins.Answer);
        il.Emit(OpCodes.Ret);
        Expect.Equal(Plugins.Answer, Plugins.Ask(greeter.CreateType().Assembly));
    }
}
