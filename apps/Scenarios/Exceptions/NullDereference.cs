namespace Exceptions;

public static class NullDereference
{
    public static void Run()
    {
        bool caught = false;
        try
        {
            Read(null!);
        }
        catch (NullReferenceException)
        {
            caught = true;
        }

        Expect.True(caught);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Read(StrongBox<int> box) => box.Value;
}
