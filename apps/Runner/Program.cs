// Runs one scenario: `dotnet Corcheck.Runner.dll Exceptions.Nested` calls that class's Run method.
// The runner is an assembly of its own so that none of its work shows in a canonical log.
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Corcheck;

public static class Program
{
    private const int UsageStatus = 2;

    public static unsafe int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("usage: dotnet Corcheck.Runner.dll SCENARIO | --targets | --probe");
            return UsageStatus;
        }

        // A check file's ASSEMBLY: line.
        string? named = Environment.GetEnvironmentVariable("CORCHECK_ASSEMBLY");
        if (named is null && args[0].StartsWith("Async.", StringComparison.Ordinal))
        {
            if (!RuntimeAsync.IsSupported)
            {
                Result.Write($"unknown {args[0]} has runtime-async methods; add REQUIRES: runtime>={RuntimeAsync.FirstRuntime}");
                return UsageStatus;
            }

            named = RuntimeAsync.AssemblyPath;
        }

        Assembly scenarios = Assembly.LoadFrom(named ?? Path.Join(AppContext.BaseDirectory, "Scenarios.dll"));
        if (OperatingSystem.IsWindows() && named is null)
        {
            WindowsHost.LendLibc(scenarios);
        }

        if (args[0] == "--targets")
        {
            return ListTargets(scenarios);
        }

        MethodInfo? run = (args[0] == "--probe" ? typeof(Probe) : scenarios.GetType(args[0]))
            ?.GetMethod("Run", Type.EmptyTypes);
        if (run is not { IsStatic: true } || (run.ReturnType != typeof(void) && run.ReturnType != typeof(bool)))
        {
            Result.Write($"unknown no class {args[0]} has a public static void Run() or bool Run()");
            return UsageStatus;
        }

        // After the load, because a profiler may start its work only when it sees the module.
        if (Readiness.Await() is string missed)
        {
            Result.Write("unready " + missed);
            return UsageStatus;
        }

        if (Environment.GetEnvironmentVariable("CORCHECK_ATTACH_FIRST") is not null)
        {
            AttachFirst();
        }

        try
        {
            // Not Invoke, which would put frames of its own into every exception.
            nint code = run.MethodHandle.GetFunctionPointer();
            if (run.ReturnType == typeof(void))
            {
                ((delegate*<void>)code)();
            }
            else
            {
                // So that another project's app needs no reference to this assembly.
                Expect.True(((delegate*<bool>)code)(), "the result of Run()");
            }
        }
        catch (Exception escaped) when (!Result.ExpectsUnhandled)
        {
            Expect.Fail($"{escaped.GetType()}: {escaped.Message} {escaped.StackTrace?.Split('\n')[0].Trim()}");
            Print(escaped);
        }

        return Result.Finish();
    }

    // The finding has one frame. The report quotes the inner exceptions and more frames from this.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Print(Exception escaped) => Console.Error.WriteLine($"Unhandled exception in Run(). {escaped}");

    // The scenario runs either way: the harness learns from the layer why an attach failed.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void AttachFirst() => _ = Attachment.Attach();

    // Apart from Main, so that a scenario does not load the assemblies that this needs.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int ListTargets(Assembly scenarios)
    {
        using Stream output = Console.OpenStandardOutput();
        Targets.Write(scenarios, output);
        return 0;
    }
}
