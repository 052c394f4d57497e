namespace Corcheck;

/// <summary>An app's control over the wrapping of its methods, which begins at the first use of this class.
/// Without the reference profiler, or with no targets set, every member does nothing.</summary>
public static unsafe class Wrapping
{
    public static bool IsActive => Profiler.Connected != null;

    /// <summary>Waits until the next call of each target seen so far will run its wrapper.</summary>
    /// <returns>False if wrapping is not active.</returns>
    public static bool Flush() => IsActive && Profiler.Connected->Flush() != 0;

    /// <summary>Gives the wrapped methods that match their original bodies back, and waits for that.</summary>
    /// <returns>How many methods that was.</returns>
    public static int Revert(string? pattern) => Want(pattern, wrapped: false);

    /// <summary>Wraps the reverted methods that match again, and waits for that.</summary>
    /// <returns>How many methods that was.</returns>
    public static int Restore(string? pattern) => Want(pattern, wrapped: true);

    private static int Want(string? pattern, bool wrapped)
    {
        if (!IsActive || pattern is null)
        {
            return 0;
        }

        fixed (char* text = pattern)
        {
            int changed = Profiler.Connected->Want(text, pattern.Length, wrapped ? 1 : 0);
            Flush();
            return changed;
        }
    }
}
