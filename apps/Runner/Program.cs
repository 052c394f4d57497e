// Runs one scenario: `dotnet Corcheck.Runner.dll Exceptions.Nested` calls that class's Run method.
// The runner is an assembly of its own so that none of its work shows in a canonical log.
using System.Reflection;

namespace Corcheck;

public static class Program
{
    private const int UsageStatus = 2;

    public static unsafe int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("usage: dotnet Corcheck.Runner.dll SCENARIO");
            return UsageStatus;
        }

        Assembly scenarios = Assembly.LoadFrom(Path.Join(AppContext.BaseDirectory, "Scenarios.dll"));
        MethodInfo? run = scenarios.GetType(args[0])?.GetMethod("Run", Type.EmptyTypes);
        if (run is not { IsStatic: true } || run.ReturnType != typeof(void))
        {
            Result.Write($"unknown no class {args[0]} has a public static void Run()");
            return UsageStatus;
        }

        try
        {
            // Not Invoke, which would put frames of its own into every exception.
            ((delegate*<void>)run.MethodHandle.GetFunctionPointer())();
        }
        catch (Exception escaped) when (!Result.ExpectsUnhandled)
        {
            Expect.Fail($"{escaped.GetType()}: {escaped.Message} {escaped.StackTrace?.Split('\n')[0].Trim()}");
        }

        return Result.Finish();
    }
}
