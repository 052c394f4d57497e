// Names that break a profiler which takes them for format strings, quotes them, or splits them at a dot.
using System.Reflection;
using System.Reflection.Emit;
using System.Text;
using Loader;

namespace Classes;

public static unsafe class OddNames
{
    private const MethodAttributes PublicStatic = MethodAttributes.Public | MethodAttributes.Static;

    public static void Run()
    {
        var worker = new Thread(UseNames);
        worker.Start();
        worker.Join();
    }

    private static void UseNames()
    {
        Thread.CurrentThread.Name = "%s%s%s%n";
        Emitter.CallMethod("Emitted.Say \"it's\" so", " two  spaces ");
        Emitter.CallMethod("NoNamespace", "dots.and::colons");
        Emitter.CallDynamicMethod("100% {0} %s%s%s%n");
        ThrowFromGlobalMethod();
        CallRenamedPlugin();
    }

    private static void ThrowFromGlobalMethod()
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Odd %s%n"), AssemblyBuilderAccess.Run);
        ModuleBuilder module = assembly.DefineDynamicModule("Odd");
        Type failure = module.DefineType("%s%s%s%n {0}", TypeAttributes.Public, typeof(Exception)).CreateType();
        ILGenerator il = module.DefineGlobalMethod("Throw %s%n", PublicStatic, typeof(void), []).GetILGenerator();
        il.ThrowException(failure);
        module.CreateGlobalFunctions();

        Exception? caught = null;
        try
        {
            ((delegate*<void>)module.GetMethod("Throw %s%n")!.MethodHandle.GetFunctionPointer())();
        }
        catch (Exception exception)
        {
            caught = exception;
        }

        Expect.Equal(failure, caught?.GetType());
    }

    // Many profilers pass over emitted modules, so a compiled one gets such names too, of the same lengths.
    private static void CallRenamedPlugin()
    {
        string image = Encoding.Latin1.GetString(File.ReadAllBytes(Plugins.PathOf("Plugin.dll")))
            .Replace("Greeter", "%s%n \"'")
            .Replace("Answer", "{9} %n");
        Assembly plugin = Assembly.Load(Encoding.Latin1.GetBytes(image));
        MethodInfo answer = plugin.GetType("Plugin.%s%n \"'")!.GetMethod("{9} %n")!;
        Expect.Equal(Plugins.Answer, ((delegate*<int>)answer.MethodHandle.GetFunctionPointer())());
    }
}
