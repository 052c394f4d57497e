namespace Threads;

public static class Churn
{
    private const int Waves = 10;
    private const int ThreadsPerWave = 12;
    private const int Boxes = 100;

    private static int total;

    public static void Run()
    {
        for (int wave = 0; wave < Waves; wave++)
        {
            var threads = new Thread[ThreadsPerWave];
            for (int i = 0; i < threads.Length; i++)
            {
                threads[i] = new Thread(AddUp);
                threads[i].Start();
            }

            // This finds the threads at every stage of their lives, and frees the last wave's IDs for reuse.
            GC.Collect();
            Array.ForEach(threads, thread => thread.Join());
        }

        Expect.Equal(Waves * ThreadsPerWave * Boxes * (Boxes + 1) / 2, total);
    }

    private static void AddUp()
    {
        Thread.CurrentThread.Name = "brief";
        object[] boxes = new object[Boxes];
        for (int i = 0; i < boxes.Length; i++)
        {
            boxes[i] = i + 1;
        }

        Thread.Yield();
        foreach (object box in boxes)
        {
            Interlocked.Add(ref total, (int)box);
        }
    }
}
