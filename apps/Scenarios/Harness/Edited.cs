// For tests of a profiler that edits this module; see pytest/tests/il/editing.py. Like a web server,
// the app catches whatever a call throws. The profiler knows the methods whose names start with "Edited".
using System.Reflection;
using System.Runtime.Loader;
using Jit;

#pragma warning disable CS0169, CS0414, CS0649, IDE0051 // only the profiler's code uses these members

namespace Harness;

public static class Edited
{
    private static int own = 1;

    public static void Run()
    {
        EditedEarly();
        foreach (string step in (Environment.GetEnvironmentVariable("STEPS") ?? "Add").Split(' '))
        {
            try
            {
                Console.WriteLine($"outcome {Take(step)}");
            }
            catch (Exception caught)
            {
                Console.WriteLine($"outcome {caught.GetType().Name} {caught.Message.Split('\n')[0]}");
            }
        }
    }

    private static int Take(string step) => step switch
    {
        "Add" => EditedAdd(2, 3),
        "Dependent" => EditedDependent(),
        "Vararg" => EditedVararg(),
        "Loop" => EditedLoop(100_000),
        "Hot" => Heat(),
        "Long" => EditedLong(),
        "Inliner" => EditedInliner(0),
        "LongInliner" => EditedInliner(1),
        "Signal" => EditedSignal(),
        "Wait" => Wait(),
        "Resolver" => AddResolver(),
        "Fresh" => UseFresh(),
        "Core" => GC.MaxGeneration,
        _ => UseByName(step.Split("::")),
    };

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedEarly() => Loaded.Open();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedAdd(int first, int second) => first + second;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedDependent() => Wrapping.IsActive ? 1 : 0x5eed;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedVararg() => Variadic(0, __arglist(1));

    private static int Variadic(int first, __arglist) => first;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedLoop(int rounds)
    {
        int count = 0;
        while (count < rounds)
        {
            count++;
        }

        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedSignal() => 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int EditedLong() => EditedSignal() + Wait() + Later();

    private static int EditedSmall(int value) => value + 1;

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization)]
    private static int EditedInliner(int waits) => EditedSmall(waits == 0 ? 0 : Wait() + Later());

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Later() => 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Wait()
    {
        Thread.Sleep(400);
        return 0;
    }

    // Methods are promoted in the order in which they became hot.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static int Heat()
    {
        var tiering = new Tiering();
        int sum, first = Offset();
        for (int i = 0; i < 3; i++)
        {
            EditedAdd(2, 3);
        }

        do
        {
            sum = EditedAdd(2, 3);
        }
        while (tiering.WaitLonger() && Offset() == first);
        return sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Offset() => new System.Diagnostics.StackFrame(0).GetNativeOffset();

    // It throws and catches inside the JIT, and then gives the JIT what it wants.
    private static int AddResolver()
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            try
            {
                throw new FileNotFoundException(null, name.FullName);
            }
            catch (FileNotFoundException) when (name.Name == "Plugin")
            {
                return context.LoadFromAssemblyPath(Path.Join(AppContext.BaseDirectory, "Plugin.dll"));
            }
        };
        return 0;
    }

    // A type, and perhaps a method of it, that the profiler has defined.
    private static unsafe int UseByName(string[] names)
    {
        Type type = typeof(Edited).Assembly.GetType(names[0], throwOnError: true)!;
        _ = type.GetCustomAttributes(false);
        MethodInfo? method = type.GetMethod(names.Length > 1 ? names[1] : "Use");
        return method is null ? 5 : ((delegate*<int>)method.MethodHandle.GetFunctionPointer())();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int UseFresh() => new Fresh().Number;
}

/// <summary>Loaded before any step.</summary>
public class Loaded
{
    public const int Constant = 1;
    public static int Shared;
    public static volatile int Volatile;
    public int Each;
    private static int secret;

    public Loaded()
    {
    }

    public Loaded(int each) => Each = each;

    public static int Open() => 0;

    public static int Generic<T>() => 0;

    public static int ByReference(in int value) => value;

    public virtual int Virtual() => 0;

    internal static int Internal() => 0;

    protected static int Protected() => 0;

    private protected static int PrivateProtected() => 0;

    private static int Private() => 0;

    protected class ForHeirs;

    private sealed class Hidden
    {
        public static int Open() => 0;
    }

    private struct HiddenValue;
}

public class Middle<TFirst, TSecond> : Loaded
{
    public static int Count;

    public static int Take(TSecond value) => 0;
}

public class Lower<T> : Middle<string, T[]>;

public class Heir : Lower<int>
{
    private static int Own() => 0;

    private static int Opened() => 0;

    public static class Inner;
}

/// <summary>Loaded only by the step of its name.</summary>
public sealed class Fresh
{
    public int Number = 7;
}
