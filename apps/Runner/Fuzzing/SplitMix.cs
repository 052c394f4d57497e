namespace Corcheck.Fuzzing;

/// <summary>Random numbers that a seed fixes for good. System.Random may change with the runtime.</summary>
public sealed class SplitMix(long seed)
{
    private ulong state = (ulong)seed;

    public static long Mixed(long first, long second) => new SplitMix(new SplitMix(first).Next() ^ second).Next();

    public long Next()
    {
        ulong bits = state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return (long)(bits ^ (bits >> 31));
    }

    public int Below(int limit) => (int)((ulong)Next() % (uint)limit);

    public bool OneIn(int chances) => Below(chances) == 0;

    public T Among<T>(T[] items) => items[Below(items.Length)];
}
