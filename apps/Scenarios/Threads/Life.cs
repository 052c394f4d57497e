namespace Threads;

public static class Life
{
    public static void Run()
    {
        var worker = new Thread(() => Thread.CurrentThread.Name = "worker");
        worker.Start();
        worker.Join();
        Expect.Equal("worker", worker.Name);
    }
}
