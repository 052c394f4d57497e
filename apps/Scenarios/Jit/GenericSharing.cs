namespace Jit;

public static class GenericSharing
{
    private static class Holder<T>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static Type Held() => typeof(T);
    }

    public static void Run()
    {
        Expect.Equal(typeof(int), Given<int>());
        Expect.Equal(typeof(double), Given<double>());
        Expect.Equal(typeof(string), Given<string>());
        Expect.Equal(typeof(Version), Given<Version>());

        Expect.Equal(typeof(int), Holder<int>.Held());
        Expect.Equal(typeof(string), Holder<string>.Held());
        Expect.Equal(typeof(Version), Holder<Version>.Held());
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Type Given<T>() => typeof(T);
}
