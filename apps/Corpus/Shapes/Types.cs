namespace Corpus;

// Code of its own for the value types, and shared code for the reference types.
public static class GenericMethod
{
    public static void Run() => Expect.Equal((2, 2.5, "b", (object)null), (Shape(1, 2), Shape(1.5, 2.5), Shape("a", "b"), Shape<object>(1, null)));

    public static T Shape<T>(T first, T second) => first is null ? first : second;
}

// The signature has the type's parameter and the method's.
public static class GenericType
{
    public sealed class Box<T>(T value) { public KeyValuePair<T, U> Shape<U>(U other) => new(value, other); }

    public static void Run() => Expect.Equal("[1, a] [b, 2]", $"{new Box<int>(1).Shape("a")} {new Box<string>("b").Shape(2)}");
}

public static class GenericStruct
{
    public struct Cell<T> { public T Value; public T Shape(T next) { T old = Value; Value = next; return old; } }

    public static void Run()
    {
        var cell = new Cell<string> { Value = "old" };
        Expect.Equal(("old", "new"), (cell.Shape("new"), cell.Value));
    }
}

public static class NestedGenericType
{
    public static class Outer<T> { public static class Inner<U> { public static List<(T, U[])> Shape(T key, U item) => [(key, [item])]; } }

    public static void Run() => Expect.Equal("b", Outer<int>.Inner<string>.Shape(1, "b")[0].Item2[0]);
}

public static class GenericVirtual
{
    public abstract class Base { public abstract T[] Shape<T>(T item); }

    public sealed class Derived : Base { public override T[] Shape<T>(T item) => [item, item]; }

    public static void Run()
    {
        Base target = new Derived();
        Expect.Equal(("a", 2L), (target.Shape("a")[1], target.Shape(2L)[1]));
    }
}

// The stack effect of the call is in the signature behind a MethodSpec.
public static class GenericCallee
{
    public static void Run() => Expect.Equal("c", Shape("a", "c"));

    public static T Shape<T>(T first, T last) => Pick<T, int>(first, 1, last);

    private static T Pick<T, U>(T first, U choice, T last) => choice is 0 ? first : last;
}

// A span cannot be boxed, nor be a type argument.
public static class SpanArgument
{
    public static void Run() => Expect.Equal(6, Shape([1, 2, 3]));

    public static int Shape(ReadOnlySpan<int> values)
    {
        int sum = 0;
        foreach (int value in values) sum += value;
        return sum;
    }
}

public static class SpanReturn
{
    public static void Run() => Expect.Equal("cd", Shape("abcd".ToCharArray()).ToString());

    public static Span<T> Shape<T>(T[] items) => items.AsSpan(2);
}

// Byref-like, nested, generic, and forwarded from the assembly that the reference names.
public static class NestedRefStruct
{
    public static void Run() => Expect.Equal('a', Shape("ab".AsSpan().GetEnumerator()).Current);

    public static ReadOnlySpan<char>.Enumerator Shape(ReadOnlySpan<char>.Enumerator letters) => letters.MoveNext() ? letters : default;
}

public static class RefStructThis
{
    public ref struct Cursor(ref int target)
    {
        private readonly ref int place = ref target;

        public int Shape() => ++place;
    }

    public static void Run()
    {
        int value = 1;
        Expect.Equal((2, 2), (new Cursor(ref value).Shape(), value));
    }
}

public static class Stackalloc
{
    public static void Run() => Expect.Equal(7, Shape(100));

    // The sum is right only if the block starts as zeros.
    public static int Shape(int count)
    {
        Span<int> block = stackalloc int[count];
        block[^1] = 7;
        int sum = 0;
        foreach (int value in block) sum += value;
        return sum;
    }
}

// The caller writes through the result, so a copy would show.
public static class RefReturn
{
    public static void Run()
    {
        int[] values = [1, 2];
        Shape(values, last: true) = 9;
        Shape(values, last: false) = 8;
        Expect.Equal((8, 9), (values[0], values[1]));
    }

    public static ref int Shape(int[] values, bool last) => ref last ? ref values[^1] : ref values[0];
}

// The signature has custom modifiers.
public static class RefReadonlyReturn
{
    public class Picker { public virtual ref readonly T Shape<T>(in T value) => ref value; }

    public static void Run()
    {
        decimal value = 1;
        ref readonly decimal same = ref new Picker().Shape(in value);
        value = 2;
        Expect.Equal(2, same);
    }
}

// Reading through the result would throw.
public static class NullRefReturn
{
    public static void Run() => Expect.True(Unsafe.IsNullRef(ref Shape()));

    public static ref long Shape() => ref Unsafe.NullRef<long>();
}

public static class RefArguments
{
    public static void Run()
    {
        string text = "a";
        Expect.Equal((true, "ab", 2), (Shape(ref text, out int length, 'b'), text, length));
    }

    public static bool Shape(ref string text, out int length, in char more) => (length = (text += more).Length) > 0;
}

public static unsafe class Pointers
{
    public static void Run()
    {
        int* values = stackalloc int[] { 1, 2, 3 };
        Expect.Equal(3, *(int*)Shape(&values, 2));
    }

    public static void* Shape(int** start, nint index) => *start + index;
}

// A local's signature has the pinned mark.
public static unsafe class PinnedLocal
{
    public static void Run() => Expect.Equal(2 + 'b', Shape([1, 2], "ab"));

    public static int Shape(byte[] bytes, string text)
    {
        fixed (byte* first = bytes)
        fixed (char* letters = text)
        {
            return first[1] + letters[1];
        }
    }
}

public static class TypedReferenceArgument
{
    public static void Run()
    {
        int value = 1;
        Expect.Equal((typeof(int), 2), (Shape(__makeref(value)), value));
    }

    public static Type Shape(TypedReference target)
    {
        __refvalue(target, int)++;
        return __reftype(target);
    }
}

// It comes back through a hidden buffer.
public static class LargeStructReturn
{
    public static void Run() => Expect.Equal((1L, "b", 3.5, 4m), Shape(1));

    public static (long, string, double, decimal) Shape(long first) => first > 0 ? (first, "b", 3.5, 4m) : default;
}

// Each is narrower, or of another kind, than its slot on the stack.
public static class SmallReturns
{
    public enum Level : byte { High = 200 }

    public static void Run() =>
        Expect.Equal(((sbyte)-1, '\uffff', 0.1f, Level.High, (int?)null), (ShapeOfByte(255), ShapeOfChar(-1), ShapeOfFloat(0.1), ShapeOfEnum(456), ShapeOfNullable(0)));

    public static sbyte ShapeOfByte(int value) => (sbyte)value;

    public static char ShapeOfChar(int value) => (char)value;

    public static float ShapeOfFloat(double value) => (float)value;

    public static Level ShapeOfEnum(int value) => (Level)value;

    public static int? ShapeOfNullable(int value) => value == 0 ? null : value;
}

// The signature has ranks and bounds.
public static class MultidimensionalArray
{
    public static void Run() => Expect.Equal(5, Shape(new[,] { { 1, 2 }, { 3, 5 } })[0][0, 0, 0]);

    public static int[][,,] Shape(int[,] square) => [new[,,] { { { square[1, 1] } } }];
}
