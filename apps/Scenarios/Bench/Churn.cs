// For ci/bench: makes events and short-lived IDs without end, while few are alive at any time.
using System.Reflection.Emit;

namespace Bench;

public static class Churn
{
    private const int ObjectsEachRound = 2_000;
    private const int RoundsEachCollection = 50;

    private static object? latest;

    public static void Run()
    {
        int rounds = int.Parse(Environment.GetEnvironmentVariable("BENCH_ROUNDS") ?? "1");
        for (int round = 0; round < rounds; round++)
        {
            Thread thread = new(Work);
            thread.Start();
            thread.Join();
            if (round % RoundsEachCollection == 0)
            {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }

        Expect.True(latest is not null);
    }

    private static void Work()
    {
        DynamicMethod method = new("Nothing", null, null);
        method.GetILGenerator().Emit(OpCodes.Ret);
        method.CreateDelegate<Action>()();
        for (int i = 0; i < ObjectsEachRound; i++)
        {
            latest = new object();
        }
    }
}
