using System.Runtime.Intrinsics;
using Lanes = System.Runtime.Intrinsics.Vector128<long>;

namespace Hooks;

// For the self-tests on Windows. Each round has a value in every register that can hold one across a hook,
// and a failure is the round's number. Only the Hooked methods are to get hooks. They are too small to save
// a register, so what their hooks do to a callee-saved one reaches Round.
public static unsafe class WindowsRounds
{
    private const int Count = 64;
    private static long round;
    private static bool isWrong;

    // NoInlining would forbid the tail call; a pointer prevents inlining and allows it.
    private static delegate*<long, double, void> pass = &HookedPass;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        for (round = 0; round < Count; round++)
        {
            isWrong = false;
            Round();
            if (isWrong)
            {
                Expect.Fail($"{round}");
            }
        }

        Expect.Equal(Count, round);
    }

    // As many values as there are callee-saved registers. The JIT gives a vector one of those only if it is used
    // in a loop, and would add up beforehand whatever the loop does not change.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Round()
    {
        long x0 = X(0), x1 = X(1), x2 = X(2), x3 = X(3), x4 = X(4), x5 = X(5), x6 = X(6), x7 = X(7);
        Lanes v0 = V(0), v1 = V(1), v2 = V(2), v3 = V(3), v4 = V(4);
        Lanes v5 = V(5), v6 = V(6), v7 = V(7), v8 = V(8), v9 = V(9);
        do
        {
            CallHookedMethods();
            (x0, x1, x2, x3, x4, x5, x6, x7) = (-x0, -x1, -x2, -x3, -x4, -x5, -x6, -x7);
            (v0, v1, v2, v3, v4) = (-v0, -v1, -v2, -v3, -v4);
            (v5, v6, v7, v8, v9) = (-v5, -v6, -v7, -v8, -v9);
            Check(x0 + x1 + x2 + x3 + x4 + x5 + x6 + x7 == -4 * (X(3) + X(4)));
            Lanes sum = v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7 + v8 + v9;
            Check(-sum == Vector128.Create(5 * (X(4) + X(5)), -5 * (X(4) + X(5))));
        }
        while (round < 0);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CallHookedMethods()
    {
        Check(HookedInteger(1, 20, 300, 4000) == 4321);
        Check(HookedDouble(0.5, 20, 300, 4000) == 4320.5);
        pass(7, 1.5);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long HookedInteger(long rcx, long rdx, long r8, long r9) => rcx + rdx + r8 + r9;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static double HookedDouble(double xmm0, double xmm1, double xmm2, double xmm3) => xmm0 + xmm1 + xmm2 + xmm3;

    private static void HookedPass(long integer, double real) => Take(real + 1, integer);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Take(double real, long integer) => Check(integer == 7 && real == 2.5);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long X(int number) => (round << 32) + number;

    private static Lanes V(int number) => Vector128.Create(X(number), -X(number));

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Check(bool isRight) => isWrong |= !isRight;
}
