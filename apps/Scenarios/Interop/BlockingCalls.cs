using System.Runtime.InteropServices;

namespace Interop;

// A signal with a handler makes poll and nanosleep fail with EINTR, even under SA_RESTART.
// On Windows, an APC ends an alertable wait early.
public static unsafe class BlockingCalls
{
    private const int Collections = 10;
    private const int MillisecondsBetween = 20;
    private const short POLLIN = 1;
    private const int SIG_BLOCK = 0;
    private const int SIG_UNBLOCK = 1;
    private const int Alertable = 1;

    private static volatile bool polling;
    private static volatile bool stop;

    private record struct PollRequest(int Descriptor, short Events, short Returned = 0);

    private record struct TimeSpec(long Seconds, long Nanoseconds);

    public static void Run()
    {
        nint finished = OperatingSystem.IsWindows() ? CreateEventW(0, 0, 0, 0) : eventfd(0, 0);
        Thread[] workers = [new(Sleep), new(Spin), new(() => CollectThenSignal(finished))];
        Array.ForEach(workers, worker => worker.Start());

        // The main thread blocks too, since a signal sent to the whole process goes there first.
        if (OperatingSystem.IsWindows())
        {
            polling = true;
            Expect.Equal(0, WaitForSingleObjectEx(finished, Timeout.Infinite, Alertable), "the result of an alertable wait");
        }
        else
        {
            var request = new PollRequest((int)finished, POLLIN);
            MaskRuntimeSignal(SIG_BLOCK);
            polling = true;
            int ready = poll(&request, 1, Timeout.Infinite);
            MaskRuntimeSignal(SIG_UNBLOCK);
            ExpectResult("poll", 1, ready);
        }

        stop = true;
        Array.ForEach(workers, worker => worker.Join());
    }

    private static void Sleep()
    {
        Thread.CurrentThread.Name = "sleeper";
        if (OperatingSystem.IsWindows())
        {
            Expect.Equal(0, SleepEx(Collections * MillisecondsBetween, Alertable), "the result of an alertable sleep");
            return;
        }

        var duration = new TimeSpec(0, Collections * MillisecondsBetween * 1_000_000L);
        MaskRuntimeSignal(SIG_BLOCK);
        int result = nanosleep(&duration, null);
        MaskRuntimeSignal(SIG_UNBLOCK);
        ExpectResult("nanosleep", 0, result);
    }

    // Keeps timers of CPU time firing.
    private static void Spin()
    {
        while (!stop)
        {
        }
    }

    private static void CollectThenSignal(nint finished)
    {
        Thread.CurrentThread.Name = "collector";
        SpinWait.SpinUntil(() => polling);
        for (int i = 0; i < Collections; i++)
        {
            Thread.Sleep(MillisecondsBetween);
            GC.Collect(0);
        }

        Expect.True(OperatingSystem.IsWindows() ? SetEvent(finished) != 0 : eventfd_write((int)finished, 1) == 0, "that the event is set");
    }

    private static void ExpectResult(string call, int expected, int result)
    {
        string cause = result < 0 ? $" ({Marshal.GetLastPInvokeErrorMessage()})" : "";
        Expect.Equal(expected, result, $"the result of {call}{cause}");
    }

    // The runtime stops threads with SIGRTMIN. One sent just before the call could land in it, through
    // no fault of the profiler's.
    private static void MaskRuntimeSignal(int how)
    {
        ulong* signals = stackalloc ulong[16];
        signals[0] = 1UL << (__libc_current_sigrtmin() - 1);
        _ = pthread_sigmask(how, signals, null);
    }

    [DllImport("libc", SetLastError = true)]
    private static extern int poll(PollRequest* requests, nuint count, int milliseconds);

    [DllImport("libc", SetLastError = true)]
    private static extern int nanosleep(TimeSpec* duration, TimeSpec* remaining);

    [DllImport("libc")]
    private static extern int eventfd(uint initial, int flags);

    [DllImport("libc")]
    private static extern int eventfd_write(int descriptor, ulong value);

    [DllImport("libc")]
    private static extern int pthread_sigmask(int how, ulong* signals, ulong* old);

    [DllImport("libc")]
    private static extern int __libc_current_sigrtmin();

    [DllImport("kernel32")]
    private static extern nint CreateEventW(nint attributes, int isManual, int isSet, nint name);

    [DllImport("kernel32")]
    private static extern int SetEvent(nint handle);

    [DllImport("kernel32")]
    private static extern int WaitForSingleObjectEx(nint handle, int milliseconds, int alertable);

    [DllImport("kernel32")]
    private static extern int SleepEx(int milliseconds, int alertable);
}
