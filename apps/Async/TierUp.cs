using System.Diagnostics;
using Jit;

namespace Async;

// A method gets new code while a call of it is suspended, and another in mid-loop, between two suspensions.
// Promotion needs DOTNET_TC_CallCountThreshold=2 and no call-counting delay. A profiler may turn tiering off.
public static class TierUp
{
    private const int CallsToPromote = 3;
    private const long Rounds = 100_000;

    public static void Run()
    {
        Gate<int> gate = new(), midway = new(), last = new();
        Task<int> suspended = Twice(gate.NewTask());
        for (int i = 0; i < CallsToPromote; i++)
        {
            Expect.Equal(2 * i, Twice(Task.FromResult(i)).Result);
        }

        AwaitPromotions();
        Expect.Equal(6, Twice(Task.FromResult(3)).Result);
        gate.OpenOn("resumer", 21);
        Expect.Equal(42, suspended.Result);

        Task<long> sum = Loop(midway.NewTask(), last.NewTask());
        midway.Open(1);
        last.Open(2);
        Expect.Equal((Rounds * (Rounds - 1) / 2) + 3, sum.Result);
    }

    // Methods are promoted in the order in which they became hot, so a later one can stand in for Twice.
    private static void AwaitPromotions()
    {
        var tiering = new Tiering();
        int oldOffset = SentinelOffset();
        while (tiering.WaitLonger())
        {
            if (SentinelOffset() != oldOffset)
            {
                NoteNewCode();
                return;
            }
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteNewCode()
    {
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int SentinelOffset() => new StackFrame(0).GetNativeOffset();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<int> Twice(Task<int> gate) => 2 * await gate;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static async Task<long> Loop(Task<int> midway, Task<int> last)
    {
        long sum = await midway;
        for (long i = 0; i < Rounds; i++)
        {
            sum += i;
        }

        return sum + await last;
    }
}
