using System.Collections.Specialized;

namespace Wrap;

// The framework's ReadyToRun code for CreateMask() has CreateMask(int) inlined.
public static unsafe class Precompiled
{
    public static void Run()
    {
        delegate*<int, int> next = &BitVector32.CreateMask;
        delegate*<int> first = &BitVector32.CreateMask;
        Expect.Equal(4, Call(next, 2));
        Expect.Equal(1, Call(first));
        Wrapping.Flush();
        Expect.Equal(8, Call(next, 4));
        Expect.Equal(1, Call(first));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Call(delegate*<int, int> method, int argument) => method(argument);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Call(delegate*<int> method) => method();
}
