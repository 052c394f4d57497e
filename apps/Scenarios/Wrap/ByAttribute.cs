namespace Wrap;

public static class ByAttribute
{
    public static void Run()
    {
        Targets.Prepare(typeof(Methods));
        Expect.Equal(1, Methods.Marked());
        Expect.Equal(2, Methods.Named());
        Expect.Equal(3, Methods.Plain());
        Expect.Equal(4, Methods.Traced());
    }

    private static class Methods
    {
        [Wrap]
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Marked() => 1;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Named() => 2;

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Plain() => 3;

        [Trace]
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Traced() => 4;
    }
}

[AttributeUsage(AttributeTargets.Method)]
internal sealed class TraceAttribute : Attribute;
