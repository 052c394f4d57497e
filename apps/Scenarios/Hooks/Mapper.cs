namespace Hooks;

public static class Mapper
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run() => Expect.Equal(111, HookedOuter());

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int HookedOuter() => 100 + HookedButExcluded();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int HookedButExcluded() => 10 + HookedInner();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int HookedInner() => 1;
}
