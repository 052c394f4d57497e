using System.Reflection.Emit;
using System.Runtime.Loader;
using Loader;

namespace Attach;

// A little of everything that an attached profiler can see.
internal static class Activity
{
    public static void OnThread(string name, ThreadStart work)
    {
        var thread = new Thread(work) { Name = name };
        thread.Start();
        thread.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void ThrowAndCatch()
    {
        bool caught = false;
        try
        {
            throw new Failure();
        }
        catch (Failure)
        {
            caught = true;
        }

        Expect.True(caught);
    }

    public static void Compile(int number)
    {
        var method = new DynamicMethod("Constant", typeof(int), []);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, number);
        il.Emit(OpCodes.Ret);
        Expect.Equal(number, method.CreateDelegate<Func<int>>()());
    }

    public static System.Reflection.Assembly LoadPlugin(AssemblyLoadContext into) =>
        into.LoadFromAssemblyPath(Plugins.PathOf("Plugin.dll"));

    private sealed class Failure : Exception;
}
