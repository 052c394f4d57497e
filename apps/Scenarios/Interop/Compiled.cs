using System.Runtime.InteropServices;

namespace Interop;

// Each of these P/Invokes needs marshalling, so none is inlined into its caller.
public static class Compiled
{
    public static void Run()
    {
        Expect.Equal(5u, Native.strlen("café"));
        Expect.Equal(nameof(EntryPointNotFoundException), Outcome(() => Native.absent("")));
        Expect.Equal(nameof(MarshalDirectiveException), Outcome(() => Native.unmarshallable([])));
        Expect.Equal(2u, Native.strlen("ok"));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static string Outcome(Action call)
    {
        try
        {
            call();
            return "returned";
        }
        catch (SystemException thrown)
        {
            return thrown.GetType().Name;
        }
    }

    private static class Native
    {
        [DllImport("libc")]
        public static extern nuint strlen([MarshalAs(UnmanagedType.LPUTF8Str)] string text);

        [DllImport("libc", EntryPoint = "corcheck_absent")]
        public static extern void absent([MarshalAs(UnmanagedType.LPUTF8Str)] string text);

        [DllImport("libc", EntryPoint = "strlen")]
        public static extern void unmarshallable(List<int> items);
    }
}
