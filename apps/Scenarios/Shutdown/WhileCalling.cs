using System.Diagnostics.Tracing;
using System.Runtime.InteropServices;

namespace Shutdown;

// Each round runs hooks and probes, crosses to native code and back, and writes an event.
public static unsafe class WhileCalling
{
    [EventSource(Name = "Corcheck-Rounds")]
    private sealed class Rounds : EventSource
    {
        [Event(1)]
        public void Made() => WriteEvent(1);
    }

    public static void Run()
    {
        var events = new Rounds();
        Busy.ThroughExit(() => Round(events), late: 20);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Round(Rounds events)
    {
        long pair = 0;
        qsort(&pair, 2, sizeof(int), &Compare);
        events.Made();
    }

    [UnmanagedCallersOnly]
    private static int Compare(void* first, void* second) => 0;

    [DllImport("libc")]
    private static extern void qsort(void* items, nint count, nint size, delegate* unmanaged<void*, void*, int> compare);
}
