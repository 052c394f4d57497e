using System.Reflection;
using System.Reflection.Emit;

namespace Metadata;

// Many of each thing that the runtime lists for a profiler, all alive at one collection.
public static class Crowds
{
    private const int Many = 260;
    private const int SmallStack = 256 * 1024;

    // The check file makes a region 1 MiB. These are not cleared, so few of their pages are touched.
    private const int ArrayBytes = 80_000, ArraysInRegion = 13;

    public static void Run()
    {
        var arrays = new byte[Many * ArraysInRegion][];
        for (int i = 0; i < arrays.Length; i++)
        {
            arrays[i] = GC.AllocateUninitializedArray<byte>(ArrayBytes);
        }

        var assemblies = new Assembly[Many];
        var threads = new Thread[Many];
        using var started = new CountdownEvent(Many);
        using var finish = new ManualResetEventSlim(false, spinCount: 0);
        for (int i = 0; i < Many; i++)
        {
            assemblies[i] = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName($"Crowd{i}"), AssemblyBuilderAccess.Run);
            threads[i] = new Thread(() => Wait(started, finish), SmallStack);
            threads[i].Start();
        }

        started.Wait();
        GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: false);
        AllAreAlive();
        finish.Set();
        Array.ForEach(threads, thread => thread.Join());
        Expect.Equal($"Crowd{Many - 1}", assemblies[^1].GetName().Name);
        Expect.Equal(ArrayBytes, arrays[^1].Length);
    }

    private static void Wait(CountdownEvent started, ManualResetEventSlim finish)
    {
        started.Signal();
        finish.Wait();
    }

    // For the log to show, and for a profiler that looks round when a method is compiled.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void AllAreAlive()
    {
    }
}
