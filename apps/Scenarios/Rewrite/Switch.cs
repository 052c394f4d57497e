namespace Rewrite;

public static class Switch
{
    public static void Run()
    {
        Expect.Equal(10, Choose(0));
        Expect.Equal(20, Choose(1));
        Expect.Equal(40, Choose(2));
        Expect.Equal(-1, Choose(3));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Choose(int choice)
    {
        switch (choice)
        {
            case 0: return 10;
            case 1: return 20;
            case 2: return 40;
            default: return -1;
        }
    }
}
