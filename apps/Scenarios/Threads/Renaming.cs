namespace Threads;

public static class Renaming
{
    public static void Run()
    {
        var worker = new Thread(RenameSelf) { Name = "before start" };
        worker.Start();
        worker.Join();
        Expect.Equal("last", worker.Name);
    }

    private static void RenameSelf()
    {
        Expect.Equal("before start", Thread.CurrentThread.Name);
        Thread.CurrentThread.Name = "\"lone\" \ud800";
        Thread.CurrentThread.Name = null;
        Thread.CurrentThread.Name = "last";
    }
}
