namespace Gc;

// Threads that spend most of their time in a profiler's hooks and callbacks, while another collects.
// On Windows the runtime stops each of them wherever it is, and then calls RuntimeThreadSuspended.
public static class SuspendedInCallbacks
{
    private const int Collections = 100;
    private const int RoundsBetween = 4;

    private static int rounds;
    private static volatile bool stop, isSpinning;

    public static void Run()
    {
        CollectBesideSpinner();

        Thread[] workers = [new(Work), new(Work)];
        Array.ForEach(workers, worker => worker.Start());
        for (int i = 0; i < Collections; i++)
        {
            // Otherwise the workers are still waiting for the last one to end.
            Volatile.Write(ref rounds, 0);
            while (Volatile.Read(ref rounds) < RoundsBetween)
            {
                Thread.Yield();
            }

            GC.Collect(0);
        }

        stop = true;
        Array.ForEach(workers, worker => worker.Join());
        Expect.True(GC.CollectionCount(0) >= Collections);
    }

    // On one core a collection finds the workers only where they yield, and need not stop them.
    private static void CollectBesideSpinner()
    {
        Thread spinner = new(Spin);
        spinner.Start();
        while (!isSpinning)
        {
            Thread.Yield();
        }

        GC.Collect(0);
        isSpinning = false;
        spinner.Join();
    }

    private static void Spin()
    {
        isSpinning = true;
        while (isSpinning)
        {
        }
    }

    private static void Work()
    {
        while (!stop)
        {
            GC.KeepAlive(Allocate());

            // Keeps the trace short while the main thread waits for a core.
            if (Interlocked.Increment(ref rounds) > 500)
            {
                Thread.Yield();
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static object Allocate() => new int[1];
}
