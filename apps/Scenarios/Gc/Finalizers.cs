using System.Runtime.ConstrainedExecution;

namespace Gc;

public static class Finalizers
{
    private static string finalized = "";

    private sealed class Ordinary
    {
        ~Ordinary() => finalized += "ordinary;";
    }

    private sealed class Critical : CriticalFinalizerObject
    {
        ~Critical() => finalized += "critical;";
    }

    private sealed class Suppressed
    {
        public Suppressed() => GC.SuppressFinalize(this);

        ~Suppressed() => finalized += "suppressed;";
    }

    public static void Run()
    {
        Garbage.Make<Ordinary>();
        Garbage.Make<Critical>();
        Garbage.Make<Suppressed>();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Expect.Equal("ordinary;critical;", finalized);
    }
}
