// The types that generated methods use, besides the framework's and their own.
using System.Runtime.InteropServices;

namespace Corcheck.Fuzzing;

public enum Level : byte
{
    Low,
}

public interface IHolder<T>
{
    static abstract T Echo(T value);

    T Get();
}

/// <summary>It is passed in an integer register and a float register.</summary>
public record struct Pair(int Count, float Weight);

/// <summary>It is returned through a hidden buffer, and the collector must see its string.</summary>
public record struct Large(long First, string Text, long Second, long Third);

public ref struct Cursor(ref long target)
{
    public ref long Place = ref target;
}

public struct Wrapper<T>(T value) : IHolder<T>
{
    public T Value = value;

    public static T Echo(T value) => value;

    public readonly T Get() => Value;
}

public class Cell<T>(T value) : IHolder<T>
{
    public static T? Shared;

    [ThreadStatic]
    public static T? OfThread;

    public T Value = value;

    public static T Echo(T value) => value;

    public virtual T Get() => Value;

    public override string ToString() => "Cell " + Trail.Described(Get());
}

/// <summary>Only a virtual call gets its value: the base class has the default.</summary>
public sealed class DerivedCell<T>(T own) : Cell<T>(default!)
{
    public override T Get() => own;
}

public class Trouble(int code) : Exception("")
{
    public int Code => code;

    /// <summary>It does not use `this`, so only callvirt refuses a null.</summary>
    public void Ignore()
    {
    }
}

public sealed class Trouble<T>(int code) : Trouble(code);

public static unsafe class Callees
{
    public static T Same<T>(T value) => value;

    public static T[] InArray<T>(T value) => [value];

    public static T Last<TFirst, T>(TFirst first, T last)
    {
        Trail.NoteAny(first);
        return last;
    }

    public static nint Unmanaged() => (nint)(delegate* unmanaged<int, int>)&Complement;

    [UnmanagedCallersOnly]
    private static int Complement(int value) => ~value;
}
