namespace Hooks;

/// <summary>Of floats, doubles or vectors, the largest struct that arm64 passes in v registers.</summary>
internal readonly record struct Quad<T>(T A, T B, T C, T D)
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public void MustBe(in Quad<T> expected, string name, int firstRegister)
    {
        Expect.Equal(expected.A, A, $"{name}.A in v{firstRegister}");
        Expect.Equal(expected.B, B, $"{name}.B in v{firstRegister + 1}");
        Expect.Equal(expected.C, C, $"{name}.C in v{firstRegister + 2}");
        Expect.Equal(expected.D, D, $"{name}.D in v{firstRegister + 3}");
    }
}
