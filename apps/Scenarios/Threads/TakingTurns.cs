namespace Threads;

// The threads' callbacks overlap only if a profiler or a schedule holds one of them up.
public static class TakingTurns
{
    private const int Players = 4;
    private const int PatienceMilliseconds = 30;

    private sealed class Turn : Exception;

    private static int caught;

    public static void Run()
    {
        // The first exception of a process is far slower than the rest.
        ThrowAndCatch();

        var players = new Thread[Players];
        for (int i = 0; i < Players; i++)
        {
            players[i] = new Thread(ThrowAndCatch) { Name = "player" + (char)('1' + i) };
            players[i].Start();
            players[i].Join(PatienceMilliseconds);
        }

        Array.ForEach(players, player => player.Join());
        Expect.Equal(1 + Players, caught);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowAndCatch()
    {
        try
        {
            throw new Turn();
        }
        catch (Turn)
        {
            Interlocked.Increment(ref caught);
        }
    }
}
