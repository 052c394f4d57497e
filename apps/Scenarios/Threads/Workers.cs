namespace Threads;

public static class Workers
{
    private sealed class Red : Exception;

    private sealed class Green : Exception;

    private sealed class Blue : Exception;

    public static void Run()
    {
        using var midway = new Barrier(3);
        Thread[] workers =
        [
            new(() => ThrowAndMeet(new Red(), midway)) { Name = "red" },
            new(() => ThrowAndMeet(new Green(), midway)) { Name = "green" },
            new(() => ThrowAndMeet(new Blue(), midway)) { Name = "blue" },
        ];
        Array.ForEach(workers, worker => worker.Start());
        Array.ForEach(workers, worker => worker.Join());
        Expect.Equal(1, midway.CurrentPhaseNumber);
    }

    // No worker leaves its catch block until all are in theirs, so their events always interleave.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void ThrowAndMeet(Exception own, Barrier midway)
    {
        try
        {
            throw own;
        }
        catch (Exception caught)
        {
            Expect.True(ReferenceEquals(own, caught));
            midway.SignalAndWait();
        }
    }
}
