using System.Numerics;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

namespace Hooks;

// Vectors that are computed just before a tail call. On Linux x64 the first two registers hold them, at
// their whole width, while the tailcall hook runs. No lane is zero, so a lost one shows.
public static unsafe class TailcallVectors
{
    private const int Lanes = 8;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        long* first = stackalloc long[Lanes];
        long* second = stackalloc long[Lanes];
        for (int lane = 0; lane < Lanes; lane++)
        {
            first[lane] = First(lane);
            second[lane] = Second(lane);
        }

        if (OperatingSystem.IsWindows())
        {
            PassOnlyLanes(first, second);
            return;
        }

        // NoInlining would forbid the tail calls; a pointer prevents inlining and allows them.
        delegate*<Vector128<long>, Vector128<long>, void> pass128 = &Pass128;
        delegate*<Vector<long>, Vector<long>, void> passNatural = &PassNatural;
        delegate*<Vector256<long>, Vector256<long>, void> pass256 = &Pass256;
        delegate*<Vector512<long>, Vector512<long>, void> pass512 = &Pass512;
        pass128(*(Vector128<long>*)first, *(Vector128<long>*)second);
        passNatural(*(Vector<long>*)first, *(Vector<long>*)second);

        // On arm64 these are structs of several vectors, which no register holds whole.
        if (X86Base.IsSupported)
        {
            pass256(*(Vector256<long>*)first, *(Vector256<long>*)second);
            pass512(*(Vector512<long>*)first, *(Vector512<long>*)second);
        }
    }

    private static long First(int lane) => 1_000_000_000_000 * (lane + 1);

    private static long Second(int lane) => lane + 1;

    private static void Pass128(Vector128<long> a, Vector128<long> b) => Take128(a + b, a - b);

    private static void PassNatural(Vector<long> a, Vector<long> b) => TakeNatural(a + b, a - b);

    private static void Pass256(Vector256<long> a, Vector256<long> b) => Take256(a + b, a - b);

    private static void Pass512(Vector512<long> a, Vector512<long> b) => Take512(a + b, a - b);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Take128(Vector128<long> sum, Vector128<long> difference) =>
        Check("Vector128", (long*)&sum, (long*)&difference, Vector128<long>.Count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeNatural(Vector<long> sum, Vector<long> difference) =>
        Check("Vector<T>", (long*)&sum, (long*)&difference, Vector<long>.Count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Take256(Vector256<long> sum, Vector256<long> difference) =>
        Check("Vector256", (long*)&sum, (long*)&difference, Vector256<long>.Count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Take512(Vector512<long> sum, Vector512<long> difference) =>
        Check("Vector512", (long*)&sum, (long*)&difference, Vector512<long>.Count);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Check(string type, long* sum, long* difference, int lanes)
    {
        for (int lane = 0; lane < lanes; lane++)
        {
            Expect.Equal(First(lane) + Second(lane), sum[lane], $"lane {lane} of the {type} sum");
            Expect.Equal(First(lane) - Second(lane), difference[lane], $"lane {lane} of the {type} difference");
        }
    }

    // Windows passes a vector by its address, which rules out the tail calls above. But the hook runs before
    // the first argument goes to the stack, so a vector that gives a later one is still in xmm0.
    private static void PassOnlyLanes(long* first, long* second)
    {
        delegate*<long, long, long, long, Vector128<long>, Vector128<long>, void> pass128 = &Pass128;
        delegate*<long, long, long, long, Vector<long>, Vector<long>, void> passNatural = &PassNatural;
        delegate*<long, long, long, long, Vector256<long>, Vector256<long>, void> pass256 = &Pass256;
        delegate*<long, long, long, long, Vector512<long>, Vector512<long>, void> pass512 = &Pass512;
        pass128(0, 0, 0, 0, *(Vector128<long>*)first, *(Vector128<long>*)second);
        passNatural(0, 0, 0, 0, *(Vector<long>*)first, *(Vector<long>*)second);
        pass256(0, 0, 0, 0, *(Vector256<long>*)first, *(Vector256<long>*)second);
        pass512(0, 0, 0, 0, *(Vector512<long>*)first, *(Vector512<long>*)second);
    }

    private static void Pass128(long rcx, long rdx, long r8, long r9, Vector128<long> a, Vector128<long> b)
    {
        Vector128<long> sum = a + b;
        TakeEnds(Vector128<long>.Count, 0, 0, 0, sum.GetElement(0), sum.GetElement(1));
    }

    private static void PassNatural(long rcx, long rdx, long r8, long r9, Vector<long> a, Vector<long> b)
    {
        Vector<long> sum = a + b;
        TakeEnds(Vector<long>.Count, 0, 0, 0, sum.GetElement(0), sum.GetElement(Vector<long>.Count - 1));
    }

    private static void Pass256(long rcx, long rdx, long r8, long r9, Vector256<long> a, Vector256<long> b)
    {
        Vector256<long> sum = a + b;
        TakeEnds(Vector256<long>.Count, 0, 0, 0, sum.GetElement(0), sum.GetElement(3));
    }

    private static void Pass512(long rcx, long rdx, long r8, long r9, Vector512<long> a, Vector512<long> b)
    {
        Vector512<long> sum = a + b;
        TakeEnds(Vector512<long>.Count, 0, 0, 0, sum.GetElement(0), sum.GetElement(7));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void TakeEnds(int lanes, long rdx, long r8, long r9, long lowest, long highest)
    {
        Expect.Equal(First(0) + Second(0), lowest, $"the lowest of {lanes} lanes");
        Expect.Equal(First(lanes - 1) + Second(lanes - 1), highest, $"the highest of {lanes} lanes");
    }
}
