// The first method is the module's initialiser, which belongs to no class. What it calls is the first
// method of a class, runs while the module is not yet initialised, and is hot.
using System.Runtime.CompilerServices;
using Corcheck;

namespace Startup;

public static class ModuleInitializer
{
    private const int Calls = 300;

    private static int calls, callsBeforeMain;

    public static int Main(string[] args)
    {
        callsBeforeMain = calls;
        while (calls < Calls)
        {
            Initialize();
        }

        return Program.Main(args);
    }

    public static void Run() => Expect.Equal(1, callsBeforeMain);

    [System.Runtime.CompilerServices.ModuleInitializer]
    [MethodImpl(MethodImplOptions.NoInlining)]
    internal static void Initialize() => calls++;
}
