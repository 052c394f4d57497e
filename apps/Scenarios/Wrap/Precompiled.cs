using System.Collections.Specialized;

namespace Wrap;

public static unsafe class Precompiled
{
    public static void Run()
    {
        delegate*<int, int> next = &BitVector32.CreateMask;
        Expect.Equal(4, Call(next, 2));
        Wrapping.Flush();
        Expect.Equal(8, Call(next, 4));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Call(delegate*<int, int> method, int argument) => method(argument);
}
