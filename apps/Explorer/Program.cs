// The app of `corcheck explore`. With --list it reads assemblies, and has no profiler. With a job's
// file it has some methods of one assembly compiled, under the profiler.
using System.Runtime.CompilerServices;
using Corcheck.Compiling;
using Corcheck.Listing;

namespace Corcheck;

public static class Program
{
    public static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("usage: dotnet Corcheck.Explorer.dll --list | JOB");
            return 2;
        }

        return args[0] == "--list" ? List() : Batch.Run(new Job(args[0]));
    }

    // Apart from Main, so that a job does not load the assemblies that this needs.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int List() => Lister.Run();
}
