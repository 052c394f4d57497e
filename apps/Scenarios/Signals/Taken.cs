using System.Runtime.InteropServices;

namespace Signals;

// The runtime installs its handler over the profiler's, and then calls the profiler's itself.
public static class Taken
{
    // Never disposed: that could restore the default for a signal that a profiler has taken since.
    private static readonly List<PosixSignalRegistration> Registrations = [];
    private static readonly int[] Received = new int[65];

    public static void Run()
    {
        Native.Work(30);
        List<int> unclaimed = [Native.SIGTERM];
        foreach (int number in (int[])[.. Native.OfProfilers(), Native.SIGHUP, Native.SIGWINCH])
        {
            // What a profiler makes of its own signal from a stranger is its own affair.
            if (Native.Read(number).Handler == Native.SIG_DFL)
            {
                unclaimed.Add(number);
            }

            Register(number);
        }

        Register(Native.SIGTERM);
        Native.Work(40);
        foreach (int number in unclaimed)
        {
            Native.SendToProcess(number);
        }

        foreach (int number in unclaimed)
        {
            bool arrived = SpinWait.SpinUntil(() => Volatile.Read(ref Received[number]) > 0, Native.PatienceMilliseconds);
            Expect.True(arrived, $"the app's own handler got signal {number}");
        }

        Finished();
    }

    private static void Register(int number) =>
        Registrations.Add(PosixSignalRegistration.Create((PosixSignal)number, context =>
        {
            context.Cancel = true;
            Interlocked.Increment(ref Received[number]);
        }));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Finished()
    {
    }
}
