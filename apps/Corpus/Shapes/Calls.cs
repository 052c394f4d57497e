namespace Corpus;

// constrained. callvirt, on a value type and on a reference type.
public static class ConstrainedCall
{
    public static void Run() => Expect.Equal("7 text", $"{Shape(7)} {Shape("text")}");

    public static string Shape<T>(T value) => value.ToString();
}

// constrained. call
public static class StaticAbstractCall
{
    public interface IUnit { static abstract int Size { get; } }

    public struct Dozen : IUnit { public static int Size => 12; }

    public static void Run() => Expect.Equal(36, Shape<Dozen>(3));

    public static int Shape<T>(int count) where T : IUnit => count * T.Size;
}

public static unsafe class FunctionPointer
{
    public static void Run() => Expect.Equal(16, Shape(&Square)(4));

    public static delegate*<int, int> Shape(delegate*<int, int> function) => function(2) == 4 ? function : null;

    private static int Square(int value) => value * value;
}

public static unsafe class UnmanagedFunctionPointer
{
    public static void Run() => Expect.Equal(2.5, Shape(&Half, 5));

    public static double Shape(delegate* unmanaged<int, double> function, int value) => function(value);

    [UnmanagedCallersOnly]
    private static double Half(int value) => value / 2.0;
}

// ldftn and ldvirtftn must stay next to their newobj.
public static class DelegateCreation
{
    public static void Run() => Expect.Equal("7", Shape(7)());

    public static Func<string> Shape(object target) => target is null ? Console.ReadLine : target.ToString;
}

public static class Override
{
    public class Base { public virtual int Value(int x) => x + 1; public virtual int Shape(int x) => Value(x); }

    public sealed class Derived : Base { public override int Shape(int x) => 2 * base.Shape(x); }

    public static void Run() => Expect.Equal(8, ((Base)new Derived()).Shape(3));
}

// One has dots in its name, and the other's `this` is an interface.
public static class InterfaceMethods
{
    public interface IPair { int Shape(); int ShapeByDefault() => Shape() + 1; }

    public sealed class Pair : IPair { int IPair.Shape() => 4; }

    public static void Run() => Expect.Equal(5, ((IPair)new Pair()).ShapeByDefault());
}

// `this` is not ready until the base constructor has run, whose argument takes a branch.
public static class Constructor
{
    public class Base(int value) { public readonly int Value = value; }

    public sealed class ShapeOfClass(int value) : Base(value > 0 ? value : -value);

    public static void Run() => Expect.Equal(3, new ShapeOfClass(-3).Value);
}

// `this` is a managed pointer, also when the call comes through a box.
public static class StructMethod
{
    public interface ICounter { int Shape(); }

    public struct ShapeOfStruct(int start) : ICounter
    {
        private int count = start;

        public int Shape() => ++count;
    }

    public static void Run()
    {
        var counter = new ShapeOfStruct(5);
        counter.Shape();
        ICounter boxed = counter;
        Expect.Equal((7, 8, 7), (boxed.Shape(), boxed.Shape(), counter.Shape()));
    }
}

// More than the registers hold, and more than the overloads of a helper usually go to.
public static class ManyArguments
{
    public static void Run() => Expect.Equal(210.0, Shape(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20));

    public static double Shape(
        byte a, sbyte b, short c, ushort d, int e, uint f, long g, ulong h, float i, double j,
        nint k, nuint l, decimal m, int? n, object o, double p, float q, long r, int s, short t) =>
        (double)a + b + c + d + e + f + g + h + i + j + k + l + (double)m + n.Value + (int)o + p + q + r + s + t;
}

public static class NonAsciiName
{
    public static void Run() => Expect.Equal(4, ShapeGröße形(3));

    public static int ShapeGröße形(int value) => value + 1;
}
