// Known stacks. Each caller adds to its callee's result, so that no call is a tail call.
using System.Reflection.Emit;
using System.Runtime.InteropServices;

namespace Sampling;

public static class Nested
{
    public static void Run()
    {
        Expect.Equal(3, Outer());
        Expect.Equal(4, Recurse(2));
        Expect.Equal(2002, Recurse(2000));
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Outer() => Inner<long>() + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Inner<T>() => Sampler.Spin() + 1;

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    private static int Recurse(int depth) => (depth == 0 ? Sampler.Spin() : Recurse(depth - 1)) + 1;
}

public static class Blocked
{
    public static void Run()
    {
        using var release = new ManualResetEventSlim(false, spinCount: 0);
        var sleeper = new Thread(Sleep) { Name = "sleeper" };
        sleeper.Start(release);
        while ((sleeper.ThreadState & ThreadState.WaitSleepJoin) == 0)
        {
            Thread.Yield();
        }

        Expect.Equal(1, Sampler.Spin());
        release.Set();
        sleeper.Join();
    }

    private static void Sleep(object? release)
    {
        ((ManualResetEventSlim)release!).Wait();
        Expect.True(((ManualResetEventSlim)release).IsSet);
    }
}

public static unsafe class UnusualFrames
{
    private static int spins;

    public static void Run()
    {
        int* pair = stackalloc int[2];
        qsort(pair, 2, sizeof(int), &Compare);
        Expect.Equal(1, spins);

        var dynamic = new DynamicMethod("Made", typeof(int), null, typeof(UnusualFrames).Module, skipVisibility: true);
        ILGenerator il = dynamic.GetILGenerator();
        il.Emit(OpCodes.Call, typeof(Sampler).GetMethod(nameof(Sampler.Spin))!);
        il.Emit(OpCodes.Neg);
        il.Emit(OpCodes.Ret);
        Expect.Equal(-1, dynamic.CreateDelegate<Func<int>>()());

        MarshalledSort(pair, 2, sizeof(int), &Compare);
    }

    [UnmanagedCallersOnly]
    private static int Compare(void* first, void* second)
    {
        spins = Sampler.Spin();
        return 0;
    }

    [DllImport("libc")]
    private static extern void qsort(void* items, nint count, nint size, delegate* unmanaged<void*, void*, int> compare);

    // Keeping errno is marshalling, so this one is not inlined into its caller.
    [DllImport("libc", EntryPoint = "qsort", SetLastError = true)]
    private static extern void MarshalledSort(void* items, nint count, nint size, delegate* unmanaged<void*, void*, int> compare);
}

// Threads start, throw, collect and end while they are being sampled.
public static class Churn
{
    public static void Run()
    {
        // Sixty waits would take too long at a subject's pace.
        Subject.Ignore();
        for (int round = 0; round < 20; round++)
        {
            Thread[] threads = [new(Work), new(Work), new(Work)];
            Array.ForEach(threads, thread => thread.Start());
            Array.ForEach(threads, thread => thread.Join());
        }
    }

    private static void Work()
    {
        string kept = new('k', 3);
        try
        {
            throw new InvalidOperationException();
        }
        catch (InvalidOperationException)
        {
            GC.Collect();
        }

        Expect.Equal(1, Sampler.Spin());
        Expect.Equal("kkk", kept);
    }
}
