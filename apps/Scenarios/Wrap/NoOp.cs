namespace Wrap;

public static class NoOp
{
    public static void Run()
    {
        Expect.Equal(1, Marked());
        if (!Wrapping.IsActive)
        {
            Expect.True(!Wrapping.Flush());
            Expect.Equal(0, Wrapping.Revert("*"));
            Expect.Equal(0, Wrapping.Restore("*"));
            NoteInactive();
        }

        Expect.Equal(0, Wrapping.Revert(null));
        Expect.Equal(1, Marked());
    }

    [Wrap]
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Marked() => 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void NoteInactive()
    {
    }
}
