using System.Runtime.InteropServices;

namespace Exceptions;

// Native code raises one of Windows' structured exceptions, and the app catches it.
public static class Structured
{
    private const uint Code = 0xE0001234;

    public static void Run()
    {
        bool caught = false;
        try
        {
            Raise();
        }
        catch (SEHException)
        {
            caught = true;
        }

        Expect.True(caught);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Raise() => RaiseException(Code, 0, 0, 0);

    [DllImport("kernel32")]
    private static extern void RaiseException(uint code, uint flags, uint count, nint arguments);
}
