namespace Signals;

// A sampler's signals arrive late, and then not at all. One that waits for an answer must give up.
public static class BlockedAndIgnored
{
    public static void Run()
    {
        int[] numbers = Native.OfProfilers();
        Native.Work(40);

        var other = new Thread(() => WorkBlocked(numbers));
        other.Start();
        WorkBlocked(numbers);
        other.Join();

        Native.Action[] earlier = Array.ConvertAll(numbers, number => Native.Replace(number, Native.SIG_IGN));
        Native.Work(25);
        for (int i = 0; i < numbers.Length; i++)
        {
            // A profiler may have started meanwhile, and the default would let its signal end the app.
            if (earlier[i].Handler != Native.SIG_DFL && Native.Read(numbers[i]).Handler == Native.SIG_IGN)
            {
                Native.Restore(numbers[i], earlier[i]);
            }
        }

        Native.Work(25);
        Finished();
    }

    private static void WorkBlocked(int[] numbers)
    {
        Native.Block(numbers);
        Native.Work(15);
        Native.Unblock(numbers);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Finished()
    {
    }
}
