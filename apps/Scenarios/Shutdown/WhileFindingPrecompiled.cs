using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Shutdown;

// Each method is looked up only once, so this takes a library with thousands. Profilers pass over
// the core library, and so a copy of another stands for the app's own, as in Jit.Precompiled.
public static class WhileFindingPrecompiled
{
    private const string Library = "System.Linq.Expressions.dll";

    private const BindingFlags Declared = BindingFlags.DeclaredOnly
        | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    // However long the exit takes to get there, this many are left for after the destructors.
    private const int Reserve = 100;

    private static int taken;

    public static void Run()
    {
        string copy = Path.Join(Directory.CreateTempSubdirectory().FullName, Library);
        File.Copy(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), Library), copy);
        var methods = new List<MethodInfo>();
        foreach (Type type in new AssemblyLoadContext("copy").LoadFromAssemblyPath(copy).GetTypes())
        {
            if (type.Namespace == "System.Linq.Expressions" && !type.IsGenericType)
            {
                methods.AddRange(Array.FindAll(type.GetMethods(Declared), each => !each.IsGenericMethod && !each.IsAbstract));
            }
        }

        Expect.True(methods.Count > 1000);
        Busy.ThroughExit(() => FindNext(methods), late: 10);
    }

    private static void FindNext(List<MethodInfo> methods)
    {
        int next = Interlocked.Increment(ref taken);
        while (next > methods.Count - Reserve && !SlowExit.IsLingering)
        {
            Thread.Sleep(1);
        }

        RuntimeHelpers.PrepareMethod(methods[next % methods.Count].MethodHandle);

        // The pace drops, so that the supply lasts through a Shutdown that takes seconds.
        if (next > 400)
        {
            Thread.Sleep(next < 700 ? 1 : 10);
        }
    }
}
