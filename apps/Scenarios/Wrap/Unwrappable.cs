using System.Reflection;
using System.Reflection.Emit;
using Loader;

namespace Wrap;

// Targets in places where no wrapper can go. Shapes that C# cannot express are in the corpus.
public static unsafe class Unwrappable
{
    public static void Run()
    {
        Wrapping.Flush();
        for (int round = 0; round < 2; round++)
        {
            Plugins.UseAndUnload(context => context.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll")));
        }

        delegate*<int> emitted = Emit();
        for (int round = 0; round < 2; round++)
        {
            Expect.Equal(7, emitted());
            Expect.Equal("1.2", new Version(1, 2).ToString());
            Expect.Equal(8, Probed());
            Wrapping.Flush();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Probed() => 8;

    private static delegate*<int> Emit()
    {
        TypeBuilder type = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Emitted").DefineType("Emitted", TypeAttributes.Public);
        ILGenerator code = type.DefineMethod("Seven", MethodAttributes.Public | MethodAttributes.Static, typeof(int), [])
            .GetILGenerator();
        code.Emit(OpCodes.Ldc_I4_7);
        code.Emit(OpCodes.Ret);
        return (delegate*<int>)type.CreateType().GetMethod("Seven")!.MethodHandle.GetFunctionPointer();
    }
}
