namespace Classes;

public static class ManyTypeArguments
{
    private static class Wide<A, B, C, D, E, F, G, H, I, J>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static Type Last<K, L, M, N, O, P, Q, R, S>() => typeof(S);
    }

    public static void Run()
    {
        Type last = Wide<bool, char, sbyte, byte, short, ushort, int, uint, long, ulong>
            .Last<ulong, long, uint, int, ushort, short, byte, sbyte, double>();
        Expect.Equal(typeof(double), last);
    }
}
