// The first method is a start-up hook, which runs before the entry point is known, and is called again later.
using System.Runtime.CompilerServices;
using Corcheck;

internal static class StartupHook
{
    public static int Calls;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Initialize() => Calls++;
}

namespace Startup
{
    public static class Hook
    {
        private const int Calls = 300;

        private static int callsBeforeMain;

        public static int Main(string[] args)
        {
            callsBeforeMain = StartupHook.Calls;
            while (StartupHook.Calls < Calls)
            {
                StartupHook.Initialize();
            }

            return Program.Main(args);
        }

        public static void Run() => Expect.Equal(1, callsBeforeMain);
    }
}
