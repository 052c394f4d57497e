namespace Plugin;

public static class Spinner
{
    /// <summary>Spends nearly all its time in this assembly's own code, where a sampler finds it.</summary>
    public static int Until(Func<bool> isDone)
    {
        int rounds = 0;
        do
        {
            for (int i = 0; i < 20_000; i++)
            {
                Volatile.Write(ref rounds, rounds | 1);
            }
        }
        while (!isDone());
        return rounds;
    }
}
