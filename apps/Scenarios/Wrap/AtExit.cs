namespace Wrap;

// The process ends while another thread keeps the profiler's requests coming.
public static class AtExit
{
    public static void Run()
    {
        Expect.Equal(1, Echo(1));
        var busy = new ManualResetEventSlim();
        new Thread(() => Churn(busy)) { IsBackground = true }.Start();
        busy.Wait();
    }

    private static void Churn(ManualResetEventSlim busy)
    {
        for (int round = 0; ; round++)
        {
            Wrapping.Revert("*");
            Wrapping.Restore("*");
            if (Echo(round) == 10)
            {
                busy.Set();
            }

            if (!Wrapping.Flush() && round >= 10)
            {
                return;
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Echo(int number) => number;
}
