// Has each method of a job compiled, and calls none. This uses the core library alone, since
// whatever it runs may be what the profiler is rewriting.
using System.Globalization;
using System.Reflection;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Corcheck.Compiling;

internal sealed class Batch(Job job, Module module, Journal journal)
{
    private const int MostPatiences = 5;
    private const int PollMilliseconds = 50;

    private readonly TypeArguments chooser = new(module);
    private readonly List<Compiled> compiled = [];

    public static int Run(Job job)
    {
        var result = new Journal(Environment.GetEnvironmentVariable("CORCHECK_RESULT") ?? "result.log");
        var journal = new Journal("methods.log");
        Module? module = null;
        try
        {
            module = job.Load().ManifestModule;
        }
        catch (Exception error)
        {
            journal.Failed(0, 0, error);
        }

        // After the load, because a profiler may start its work only when it sees the module.
        if (module is not null && Readiness.Await() is string missed)
        {
            result.Write("unready " + missed);
            return 2;
        }

        if (module is not null)
        {
            new Batch(job, module, journal).CompileAll();
        }

        result.Write("finished 1");
        return 0;
    }

    private static unsafe bool MayRejit() =>
        Environment.GetEnvironmentVariable("CORCHECK_LAYER") is string layer
            ? ((delegate* unmanaged<int>)NativeLibrary.GetExport(NativeLibrary.Load(layer), "corcheck_may_rejit"))() != 0
            : Activation.IsEnabled;

    // Since .NET 9, PrepareMethod silently passes over a virtual method that has no entry point yet.
    private static void GiveEntryPoint(Compiled each)
    {
        try
        {
            _ = each.Method.IsVirtual ? Closed(each.Method, each.Arguments).MethodHandle.GetFunctionPointer() : 0;
        }
        catch (Exception) // if it matters, PrepareMethod says it too
        {
        }
    }

    private static MethodBase Declared(Type type, MethodBase method) => (MethodBase)type.GetMemberWithSameMetadataDefinitionAs(method);

    private static MethodBase Closed(MethodBase method, Type[] arguments)
    {
        int outer = method.DeclaringType!.GetGenericArguments().Length;
        if (outer > 0)
        {
            method = Declared(method.DeclaringType.MakeGenericType(arguments[..outer]), method);
        }

        return outer < arguments.Length ? ((MethodInfo)method).MakeGenericMethod(arguments[outer..]) : method;
    }

    private void CompileAll()
    {
        bool mayRejit = MayRejit();
        if (mayRejit)
        {
            journal.Write("rejits");
        }

        long end = Environment.TickCount64 + job.SliceMilliseconds;
        foreach (int token in job.Tokens)
        {
            journal.Write("begun", token);
            Compile(token);
            journal.Write("ended", token);
            if (Environment.TickCount64 > end)
            {
                break;
            }
        }

        if (!mayRejit || AwaitRejits())
        {
            journal.Write("settled");
        }
    }

    private void Compile(int token)
    {
        MethodBase method;
        List<Type[]> instantiations;
        try
        {
            method = Resolve(token);
            instantiations = chooser.For(method);
        }
        catch (Exception error)
        {
            journal.Failed(token, 0, error);
            return;
        }

        if (instantiations.Count == 0)
        {
            journal.Write("unsatisfied", token);
        }

        for (int attempt = 0; attempt < instantiations.Count; attempt++)
        {
            var each = new Compiled(token, attempt, method, instantiations[attempt]);
            GiveEntryPoint(each);
            if (Prepare(each))
            {
                journal.Write("compiled", token);
                compiled.Add(each);
            }
        }
    }

    // For a struct's generic virtual method, ResolveMethod gives an unboxing stub that cannot be instantiated.
    private MethodBase Resolve(int token)
    {
        MethodBase method = module.ResolveMethod(token)!;
        return method is { IsGenericMethod: true, IsGenericMethodDefinition: false } ? Declared(method.DeclaringType!, method) : method;
    }

    private bool Prepare(Compiled each)
    {
        try
        {
            RuntimeHelpers.PrepareMethod(each.Method.MethodHandle, each.Handles);
            return true;
        }
        catch (Exception error)
        {
            journal.Failed(each.Token, each.Attempt, error);
            return false;
        }
    }

    // A ReJIT request takes a method's code away, so to prepare it again compiles the new body.
    // Patience starts again whenever that happens. Returns false if the slice ran out first.
    private bool AwaitRejits()
    {
        double patience = 1000 * double.Parse(Environment.GetEnvironmentVariable("CORCHECK_REJIT_WAIT") ?? "0", CultureInfo.InvariantCulture);
        long start = Environment.TickCount64, lastNews = start, slept = 0;
        while (compiled.Count > 0)
        {
            long passBegan = Environment.TickCount64;
            for (int i = 0; i < compiled.Count; i++)
            {
                int token = compiled[i].Token;
                journal.Write("begun", token);
                long before = JitInfo.GetCompiledMethodCount(currentThread: true);
                bool failed = !Prepare(compiled[i]);
                bool isNews = failed || JitInfo.GetCompiledMethodCount(currentThread: true) > before;
                journal.Write(isNews ? "again" : "ended", token);
                if (failed)
                {
                    compiled.RemoveAt(i--);
                }

                lastNews = isNews ? Environment.TickCount64 : lastNews;
                if (isNews && lastNews - start - slept > job.SliceMilliseconds)
                {
                    return false;
                }
            }

            if (passBegan - lastNews >= patience || slept >= MostPatiences * patience)
            {
                break;
            }

            Thread.Sleep(PollMilliseconds);
            slept += PollMilliseconds;
        }

        return true;
    }

    private sealed record Compiled(int Token, int Attempt, MethodBase Method, Type[] Arguments)
    {
        public RuntimeTypeHandle[]? Handles { get; } = Arguments.Length > 0 ? Array.ConvertAll(Arguments, type => type.TypeHandle) : null;
    }
}
