namespace Gc;

internal static class Garbage
{
    /// <summary>Makes an object that nothing refers to: no slot of the caller's frame ever holds it.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static WeakReference Make<T>()
        where T : new() => new(new T());
}
