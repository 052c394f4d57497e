// Static constructors run before Main's first instruction. The two here need each other, and the first
// calls Main, and waits for a thread, while it holds its class's lock.
using System.Runtime.CompilerServices;
using System.Threading;
using Corcheck;

namespace Startup;

public static class StaticConstructor
{
    private static readonly int Own;
    private static int earlyEntries;

    static StaticConstructor()
    {
        Own = 1;
        Own += Other.Value;
        _ = Main([]);
        var worker = new Thread(Worker.Work) { Name = "worker" };
        worker.Start();
        worker.Join();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Main(string[] args) => args.Length == 0 ? earlyEntries++ : Program.Main(args);

    public static void Run()
    {
        Expect.Equal(12, Own);
        Expect.Equal(1, earlyEntries);
        Expect.True(Worker.HasWorked);
    }

    private static class Other
    {
        public static readonly int Value;

        static Other() => Value = Own + 10;
    }

    private static class Worker
    {
        public static bool HasWorked;

        public static void Work() => HasWorked = true;
    }
}
