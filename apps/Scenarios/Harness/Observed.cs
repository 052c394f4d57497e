// The app of the observer, in profiler/tests/subjects. Both write what they see to standard output.
using System.Runtime.InteropServices;

namespace Harness;

public static class Observed
{
    public static void Run()
    {
        var variables = Environment.GetEnvironmentVariables();
        foreach (string name in variables.Keys.Cast<string>().Order(StringComparer.Ordinal))
        {
            if (name.StartsWith("CORECLR_", StringComparison.Ordinal) || name.StartsWith("DOTNET_PROFILER", StringComparison.Ordinal))
            {
                Console.WriteLine($"managed {name}={variables[name]}");
            }
        }

        bool loaded = Attachment.Library is string library && library.Contains("subject_observer") && Host.Current.CountMappings(library) > 0;
        Console.WriteLine($"managed loaded={loaded}");
        Console.WriteLine($"managed answer={Answer()}");
        Expect.Equal(42, Forward(21));
        var inner = new IOException("inner");
        ThrowAndCollect(inner);
        ThrowAndCollect(new InvalidOperationException("outer", inner));
        if (loaded)
        {
            Visit<string>();
        }

        Console.WriteLine($"managed answer={Answer()}");
    }

    private static void ThrowAndCollect(Exception thrown)
    {
        try
        {
            throw thrown;
        }
        catch (SystemException)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: false);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Answer() => 1;

    // NoInlining would forbid the tail call, so the observer turns inlining off instead.
    private static int Forward(int value) => Twice(value);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Twice(int value) => 2 * value;

    // As a profiler's managed half finds its native one. Shared generic code needs frame info.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe void Visit<T>()
    {
        nint library = NativeLibrary.Load(Environment.GetEnvironmentVariable("CORECLR_PROFILER_PATH")!);
        ((delegate* unmanaged<void>)NativeLibrary.GetExport(library, "observer_visit"))();
        GC.KeepAlive(new T[1]);
    }
}

public static class ObservedWithUnloads
{
    public static void Run()
    {
        var thread = new Thread(GC.Collect) { Name = "observed" };
        thread.Start();
        thread.Join();
        Loader.CollectibleUnload.Run();
        Jit.DynamicMethodCollected.Run();
    }
}

public static class ObservedWithReloads
{
    public static void Run()
    {
        string path = Loader.Plugins.PathOf("Plugin.dll");
        for (int round = 0; round < 8; round++)
        {
            WeakReference dropped = Loader.Plugins.Use(context => context.LoadFromAssemblyPath(path));
            Probe.ThrowAndCatch();
            Expect.True(Loader.Collector.Reclaims(dropped));
        }
    }
}
