// Random nests of calls, throws and handlers. Prints the tree of its own calls of Step, for comparing
// with the tree that a trace gives. It leaves out Step<Hidden> unless TRACING_HIDE is 0.
using System.Reflection;
using System.Text;

namespace Tracing;

public static class RandomUnwinds
{
    private const int StepsInARound = 14;

    private static readonly Random random = new(Setting.Read("SEED"));
    private static readonly StringBuilder tree = new();
    private static readonly bool hides = Setting.Read("HIDE") != 0;
    private static int stepsLeft;

    public static void Run()
    {
        for (int round = Setting.Read("ROUNDS"); round > 0; round--)
        {
            stepsLeft = StepsInARound;
            try
            {
                Call(0);
            }
            catch (Failure)
            {
            }
        }

        Expect.True(tree.Length > 0);
        Console.Write(tree);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static bool Call(int depth)
    {
        // Mostly one method, since recursion is what makes frames hard to tell apart.
        switch (stepsLeft-- > 0 ? random.Next(6) : -1)
        {
            case 0: Step<Hidden>(depth); break;
            case 1: Step<Rare>(depth); break;
            case > 1: Step<Common>(depth); break;
        }

        return random.Next(2) == 0;
    }

    // A handler's own throw is written out, so that it comes from the handler's funclet.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Step<T>(int depth)
    {
        if (!hides || typeof(T) != typeof(Hidden))
        {
            tree.Append(' ', 2 * depth++).AppendLine(typeof(T).Name);
        }

        switch (random.Next(10))
        {
            case 0:
            case 1:
                throw new Failure(depth);
            case 2:
                try { Call(depth); }
                catch (Failure) { if (Call(depth)) { throw new Failure(depth); } }
                break;
            case 3:
                try { Call(depth); }
                catch (Failure failure) { if (Call(depth)) { failure.Depth = depth; throw; } }
                break;
            case 4:
                try { Call(depth); }
                finally { if (Call(depth)) { throw new Failure(depth); } }
                break;
            case 5:
                // A filter runs on top of the frame that threw.
                try { Call(depth); }
                catch (Failure failure) when (Call(failure.Depth)) { Call(depth); }
                break;
            case 6:
                try
                {
                    try { if (Call(depth)) { throw new Failure(depth); } }
                    finally { if (Call(depth)) { throw new Failure(depth); } }
                }
                catch (Failure) { Call(depth); }
                break;
            case 7:
                try
                {
                    try { throw new Failure(depth); }
                    catch (Failure)
                    {
                        try { if (Call(depth)) { throw new Failure(depth); } }
                        finally { Call(depth); }
                    }
                }
                catch (Failure) when (random.Next(2) == 0) { Call(depth); }
                finally { Call(depth); }
                break;
            case 8:
                // Through the runtime's native frames.
                try { typeof(RandomUnwinds).GetMethod(nameof(Call), BindingFlags.NonPublic | BindingFlags.Static)!.Invoke(null, [depth]); }
                catch (TargetInvocationException) { Call(depth); }
                break;
            default:
                Call(depth);
                break;
        }

        Call(depth);
        random.Next();
    }

    private struct Common;

    private struct Rare;

    private struct Hidden;

    private sealed class Failure(int depth) : Exception
    {
        public int Depth { get; set; } = depth;
    }
}
