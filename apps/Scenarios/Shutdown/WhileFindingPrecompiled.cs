using System.Reflection;
using Jit;

namespace Shutdown;

// Each method is looked up only once, so this takes a library with thousands.
public static class WhileFindingPrecompiled
{
    private const BindingFlags Declared = BindingFlags.DeclaredOnly
        | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    // However long the exit takes to get there, this many are left for after the destructors.
    private const int Reserve = 100;

    private static int taken;

    public static void Run()
    {
        var methods = new List<MethodInfo>();
        foreach (Type type in FrameworkCopy.Load("System.Linq.Expressions.dll").GetTypes())
        {
            if (type.Namespace == "System.Linq.Expressions" && !type.IsGenericType)
            {
                methods.AddRange(Array.FindAll(type.GetMethods(Declared), each => !each.IsGenericMethod && !each.IsAbstract));
            }
        }

        Expect.True(methods.Count > 1000);

        // Methods with no precompiled code come in runs, and one run could fill the whole exit.
        MethodInfo[] shuffled = [.. methods];
        new Random(1).Shuffle(shuffled);
        Busy.ThroughExit(() => FindNext(shuffled), late: 10);
    }

    private static void FindNext(MethodInfo[] methods)
    {
        int next = Interlocked.Increment(ref taken);
        while (next > methods.Length - Reserve && !SlowExit.IsLingering)
        {
            Thread.Sleep(1);
        }

        RuntimeHelpers.PrepareMethod(methods[next % methods.Length].MethodHandle);

        // The pace drops, so that the supply lasts through a Shutdown that takes seconds.
        if (next > 400)
        {
            Thread.Sleep(next < 700 ? 1 : 10);
        }
    }
}
