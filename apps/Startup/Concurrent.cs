// Threads are in the program's first method all at once. Then, together, they each call a different method
// of a module in which nothing has been compiled, so that each of those may seem to be its first.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;
using Corcheck;

namespace Startup;

public static unsafe class Concurrent
{
    private const int Threads = 4;

    private static Barrier? together;
    private static nint[]? firstMethods;
    private static int sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Main(string[] args)
    {
        if (args is [{ Length: 1 } number])
        {
            together!.SignalAndWait();
            return Interlocked.Add(ref sum, ((delegate*<int>)firstMethods![number[0] - '0'])());
        }

        // Not this class's own initialiser, which would be the first method.
        together = new Barrier(Threads);
        firstMethods = new nint[Threads];
        Type type = Assembly.LoadFrom(AppContext.BaseDirectory + "metadata/Fresh.dll").GetType("Fresh.Methods")!;
        var threads = new Thread[Threads];
        for (int i = 0; i < Threads; i++)
        {
            firstMethods[i] = type.GetMethod($"First{i}")!.MethodHandle.GetFunctionPointer();
            threads[i] = new Thread(Enter) { Name = $"entrant {i}" };
            threads[i].Start(i);
        }

        foreach (Thread thread in threads)
        {
            thread.Join();
        }

        return Program.Main(args);
    }

    public static void Run() => Expect.Equal(Threads * (Threads - 1) / 2, sum);

    private static void Enter(object? number)
    {
        together!.SignalAndWait();
        _ = Main([number!.ToString()!]);
    }
}
