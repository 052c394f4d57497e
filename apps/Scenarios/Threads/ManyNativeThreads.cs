using System.Runtime.InteropServices;

namespace Threads;

public static unsafe class ManyNativeThreads
{
    private const int Waves = 2;
    private const int ThreadsPerWave = 16;

    private static readonly Barrier Everyone = new(ThreadsPerWave + 1);

    public static void Run()
    {
        nint[] threads = new nint[ThreadsPerWave];
        for (int wave = 0; wave < Waves; wave++)
        {
            for (int i = 0; i < threads.Length; i++)
            {
                threads[i] = Host.Current.StartThread(&CalledIn, i);
                Expect.True(threads[i] != 0);
            }

            // The collection finds them all inside, each with an object on its stack.
            Everyone.SignalAndWait();
            GC.Collect();
            Everyone.SignalAndWait();
            for (int i = 0; i < threads.Length; i++)
            {
                Expect.Equal(i + 1, Host.Current.JoinThread(threads[i]));
            }

            NativeThreads.AwaitCleanUp();
        }
    }

    [UnmanagedCallersOnly]
    private static nint CalledIn(nint argument)
    {
        Thread.CurrentThread.Name = "native";
        var result = new StrongBox<nint>(argument + 1);
        Everyone.SignalAndWait();
        Everyone.SignalAndWait();
        GC.KeepAlive(result);
        return result.Value;
    }
}
