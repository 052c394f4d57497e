using System.Runtime.Loader;

namespace Async;

// While a call is suspended, its locals are in an object whose class the JIT asked for, and which has no metadata.
public static class Continuations
{
    private const int MostCollections = 10;

    public static void Run()
    {
        // A collectible assembly has such classes of its own, which unload with it.
        WeakReference context = RunCopy();
        for (int i = 0; context.IsAlive && i < MostCollections; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        CollectWhileSuspended();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference RunCopy()
    {
        var context = new AssemblyLoadContext(null, isCollectible: true);
        Type copy = context.LoadFromAssemblyPath(typeof(Continuations).Assembly.Location).GetType(typeof(Continuations).FullName!)!;
        copy.GetMethod(nameof(CollectWhileSuspended))!.CreateDelegate<Action>()();
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    public static void CollectWhileSuspended()
    {
        var gate = new Gate<int>();
        Task<int> sum = Hold(gate.NewTask());
        GC.Collect();
        gate.OpenOn("resumer", 2);
        Expect.Equal(42, sum.Result);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Hold(Task<int> gate)
    {
        Local local = Make();
        return await gate + local.Number;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Local Make() => new() { Number = 40 };

    private sealed class Local
    {
        public int Number;
    }
}
