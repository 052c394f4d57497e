namespace Interop;

public static class PInvoke
{
    public static void Run()
    {
        Expect.Equal(42, Libc.abs(-42));
        Expect.Equal(5u, Libc.strlen("café"));
    }
}
