namespace Rewrite;

public static class ConcurrentInstantiations
{
    private static int notReady = 4;

    public static void Run()
    {
        Thread[] workers = [Start("byte", (byte)1), Start("double", 2.2), Start("int", 3), Start("long", 4L)];
        foreach (Thread worker in workers)
        {
            worker.Join();
        }
    }

    private static Thread Start<T>(string name, T value)
    {
        var worker = new Thread(() =>
        {
            // Spinning lets the workers go closer together than waking them would.
            Interlocked.Decrement(ref notReady);
            while (Volatile.Read(ref notReady) > 0)
            {
            }

            Expect.Equal(value, Echo(value));
        });
        worker.Name = name;
        worker.Start();
        return worker;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static T Echo<T>(T value) => value;
}
