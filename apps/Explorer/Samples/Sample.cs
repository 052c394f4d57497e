// One method of each kind that needs its own way of being compiled, or that cannot be.
using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Dependency;

namespace Sample;

public static class Plain
{
    public static int First(int x) => x + 1;

    public static int Second(int x) => x + 2;

    public static int Second(long x) => (int)x + 2;

    public static int Third(int x) => x + 3;

    [UnmanagedCallersOnly]
    public static int FromNative(int x) => x;

    [DllImport("libc")]
    public static extern int getpid();
}

public static class Initializers
{
    [ModuleInitializer]
    internal static void OfModule() => Witness.Ran("the module initializer");

    public class Precise
    {
        public static readonly int Value;

        static Precise() => Value = Witness.Ran("a static constructor");

        public virtual int Read() => Value;
    }

    public static class Relaxed
    {
        public static readonly int Value = Witness.Ran("a field's initializer");

        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
        public static int Read() => Value;
    }
}

public interface IShape
{
    int Area();

    int Twice() => 2 * Area();

    T Scaled<T>(T by) => by;
}

public class Square : IShape
{
    public virtual int Area() => 4;

    public virtual T Same<T>(T value) => value;
}

public struct Dot : IShape
{
    public readonly int Area() => 0;

    public override readonly string ToString() => "dot";

    public readonly T Scaled<T>(T by) => by;
}

public interface IStep<T>
{
    static abstract T Next(T value);
}

public interface IUnimplemented
{
    static abstract int Make();
}

public struct Stay<T> : IStep<T>, IShape
{
    public readonly int Area() => 0;

    readonly TBy IShape.Scaled<TBy>(TBy by) => by;

    public static T Next(T value) => value;

    public override readonly string ToString() => typeof(T).Name;
}

public class Box<T>
{
    private static readonly int Made = Witness.Ran("a generic type's initializer");

    public static T Empty() => default;

    public virtual int Count() => Made;

    public virtual List<TOther> Map<TOther>(T[] items, ref TOther seed) => [seed];
}

public static class Constrained
{
    public static T Sum<T>(T a, T b) where T : INumber<T> => a + b;

    public static int Area<T>() where T : IShape, new() => new T().Area();

    public static T Step<TStep, T>(T value) where TStep : struct, IStep<T> => TStep.Next(value);

    public static string Name<T>(T value) where T : struct, Enum => value.ToString();

    public static int Count<TList, T>(TList list) where TList : class, IList<T> => list.Count;

    public static int Impossible<T>() where T : struct, IUnimplemented => T.Make();
}
