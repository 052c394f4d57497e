using System.Collections.Specialized;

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

    private static unsafe int Echo(int number) => Call(&BitVector32.CreateMask) / 2 * number;

    // By address, so that no method of the app's inlines the target.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe int Call(delegate*<int, int> method) => method(1);
}
