// Threads that start and end, throw, compile, unload and collect until they are told to stop. It is in
// the runner, and uses only the framework, so that none of it shows in a canonical log.
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

namespace Corcheck;

public sealed class Load : IDisposable
{
    private const string Library = "System.Collections.NonGeneric.dll";

    private readonly Thread[] workers;
    private volatile bool done;

    public Load() => workers = [Keep(ThrowOnNewThread), Keep(Compile), Keep(LoadAndUnload), Keep(Allocate)];

    public void Dispose()
    {
        done = true;
        Array.ForEach(workers, worker => worker.Join());
    }

    private Thread Keep(Action<int> work)
    {
        var thread = new Thread(() =>
        {
            // The pause leaves room for other scenarios during the runtime's long waits.
            for (int round = 0; round == 0 || !done; round++, Thread.Sleep(5))
            {
                work(round);
            }
        });
        thread.Start();
        return thread;
    }

    private static void ThrowOnNewThread(int round)
    {
        bool caught = false;
        var thread = new Thread(() =>
        {
            try
            {
                throw new InvalidOperationException();
            }
            catch (InvalidOperationException)
            {
                caught = true;
            }
        });
        thread.Start();
        thread.Join();
        Expect.True(caught);
    }

    private static void Compile(int round)
    {
        var method = new DynamicMethod("Constant", typeof(int), [], typeof(Load).Module);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, round);
        il.Emit(OpCodes.Ret);
        Expect.Equal(round, method.CreateDelegate<Func<int>>()());
    }

    private static void LoadAndUnload(int round)
    {
        if (round % 4 != 0)
        {
            return;
        }

        var context = new AssemblyLoadContext(null, isCollectible: true);
        string path = Path.Join(Path.GetDirectoryName(typeof(object).Assembly.Location), Library);
        Assembly copy = context.LoadFromAssemblyPath(path);
        var queue = (System.Collections.ICollection)Activator.CreateInstance(copy.GetType("System.Collections.Queue")!)!;
        Expect.Equal(0, queue.Count);
        context.Unload();
    }

    private static void Allocate(int round)
    {
        var items = new int[256][];
        for (int i = 0; i < items.Length; i++)
        {
            items[i] = new int[i == 0 ? 30_000 : 64];
            items[i][0] = i;
        }

        if (round % 4 == 0)
        {
            GC.Collect(round % 8 == 0 ? 2 : 0);
        }

        Expect.Equal(255, items[^1][0]);
    }
}
