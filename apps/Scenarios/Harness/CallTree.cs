// A known tree: a tail call, an exception with another inside its finally block, and a second thread.
namespace Harness;

public static unsafe class CallTree
{
    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    public static void Run()
    {
        var other = new Thread(Elsewhere);
        other.Start();
        other.Join();
        Expect.Equal(3, Forward(1));
        Catch(&CleanUp);
        Leaf(0);
    }

    private static void Elsewhere() => Leaf(0);

    // The JIT makes no tail call from a method that is marked NoInlining.
    private static int Forward(int number) => Leaf(number + 1);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Leaf(int number) => number + 1;

    private static void Catch(delegate*<void> action)
    {
        try
        {
            action();
        }
        catch (InvalidOperationException)
        {
        }
    }

    private static void CleanUp()
    {
        try
        {
            Throw();
        }
        finally
        {
            Catch(&Throw);
            Leaf(0);
        }
    }

    private static void Throw() => throw new InvalidOperationException();
}
