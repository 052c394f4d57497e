using System.Diagnostics;

namespace Async;

// For the tests of call traces: seeded calls that suspend, resume inside each other, recurse and throw. It prints
// what a trace must show: the real stack at each call of Mark, and how often each method was called and resumed.
public static class RandomCalls
{
    private const int Roots = 300, Deepest = 5;

    private static readonly Random Dice = new(11);
    private static readonly Queue<Gate<int>> Waiting = [];
    private static readonly SortedDictionary<string, int> Counts = [];

    public static void Run()
    {
        List<Task> roots = [];
        for (int i = 0; i < Roots; i++)
        {
            roots.Add(Traced.First(new Chain(), 0));
            Traced.Mark();
            Open();
        }

        while (Waiting.Count > 0)
        {
            Open();
        }

        Expect.True(roots.TrueForAll(root => root.IsCompleted));
        foreach ((string name, int count) in Counts)
        {
            Console.WriteLine($"count {count} {name}");
        }
    }

    private static void Open()
    {
        if (Waiting.TryDequeue(out Gate<int>? gate))
        {
            gate.Open(0);
        }
    }

    private static Task<int> Wait(Chain chain)
    {
        chain.Suspensions++;
        var gate = new Gate<int>();
        Waiting.Enqueue(gate);
        return gate.NewTask();
    }

    private static void Count([CallerMemberName] string name = "") => Counts[name] = Counts.GetValueOrDefault(name) + 1;

    private static void PrintStack()
    {
        IEnumerable<string> frames =
            from frame in new StackTrace().GetFrames().Reverse()
            where frame.GetMethod()?.DeclaringType == typeof(Traced)
            select frame.GetMethod()!.Name;
        Console.WriteLine("stack " + string.Join(' ', frames));
    }

    private static void CountIfResumed(Chain chain, int before, [CallerMemberName] string name = "")
    {
        if (chain.Suspensions != before)
        {
            Count(name + " (resumed)");
        }
    }

    // Calls that await each other suspend together.
    private sealed class Chain
    {
        public int Suspensions;
    }

    private sealed class Failure : Exception;

    private static class Traced
    {
        public static void Mark()
        {
            Count();
            PrintStack();
            GC.KeepAlive(null); // so that the call above is no tail call
        }

        public static async Task<int> First(Chain chain, int depth)
        {
            Count();
            for (int steps = depth < Deepest ? Dice.Next(4) : 0; steps > 0; steps--)
            {
                int before = chain.Suspensions;
                switch (Dice.Next(9))
                {
                    case 0: await First(chain, depth + 1); break;
                    case 1: await Catching(chain, depth + 1); break;
                    case 2: await Ordinary(chain, depth + 1); break;
                    case 3: await Generic(chain, depth + 1, "shared"); break;
                    case 4: _ = First(new Chain(), depth + 1); break;
                    case 5: Open(); break;
                    case 6 when depth > 0: throw new Failure();
                    default: await Wait(chain); break;
                }

                CountIfResumed(chain, before);
                Mark();
            }

            return depth;
        }

        private static async ValueTask Catching(Chain chain, int depth)
        {
            Count();
            int before = chain.Suspensions;
            try
            {
                await First(chain, depth + 1);
            }
            catch (Failure)
            {
            }

            CountIfResumed(chain, before);
            Mark();
        }

        private static async Task<T> Generic<T>(Chain chain, int depth, T value)
        {
            Count();
            int before = chain.Suspensions;
            await First(chain, depth + 1);
            CountIfResumed(chain, before);
            Mark();
            return value;
        }

        private static Task<int> Ordinary(Chain chain, int depth)
        {
            Count();
            Mark();
            return First(chain, depth + 1);
        }
    }
}
