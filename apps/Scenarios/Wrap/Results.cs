using System.Runtime.InteropServices;

namespace Wrap;

public static unsafe class Results
{
    public static void Run()
    {
        CallEach();
        Wrapping.Flush();
        CallEach();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CallEach()
    {
        int[] numbers = [7, 8, 9];
        Of.Nothing();
        Expect.Equal(0.25, Of.Double());
        Expect.Equal("né\n", Of.Text("né\n"));
        Expect.Equal(null, Of.Text(null));
        Expect.Equal(201, Of.Text(new string('x', 201))!.Length);
        Expect.Equal(DayOfWeek.Friday, Of.Enum());
        Expect.Equal(4, Of.Nullable(4));
        Expect.Equal(null, Of.Nullable(null));
        Expect.Equal(new Large(1, 2, "three"), Of.Struct());
        Expect.True(Of.Object() is Touchy);
        Expect.Equal(6L, Of.Generic(6L));
        Expect.Equal("six", Of.Generic("six"));
        Expect.Equal(8, Of.Span(numbers)[0]);
        Expect.True(Unsafe.AreSame(ref numbers[1], ref Of.Reference(ref numbers[1])));
        Expect.True(Unsafe.IsNullRef(ref Of.Reference(ref Unsafe.NullRef<int>())));
        Expect.True(Of.Pointer() == (int*)16);
        Expect.Equal(0.25, Of.FunctionPointer()());
        Expect.Equal(9, new Of(9).Value);
        Expect.Equal(12, ((delegate* unmanaged<int, int>)&Of.Native)(6));
    }

    private readonly record struct Large(long First, long Second, string Third);

    private sealed class Touchy
    {
        public override string ToString()
        {
            Expect.Fail("the helper ran the app's ToString");
            return "";
        }
    }

    private sealed class Of(int value)
    {
        public readonly int Value = value;

        public static void Nothing()
        {
        }

        public static double Double() => 0.25;

        public static string? Text(string? text) => text;

        public static DayOfWeek Enum() => DayOfWeek.Friday;

        public static int? Nullable(int? number) => number;

        public static Large Struct() => new(1, 2, "three");

        public static object Object() => new Touchy();

        public static T Generic<T>(T value) => value;

        public static Span<int> Span(int[] numbers) => numbers.AsSpan(1);

        public static ref int Reference(ref int number) => ref number;

        public static int* Pointer() => (int*)16;

        public static delegate*<double> FunctionPointer() => &Double;

        [UnmanagedCallersOnly]
        public static int Native(int number) => 2 * number;
    }
}
