using System.Numerics;

namespace Hooks;

public static unsafe class Framework
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        // Through a pointer, so that it is not inlined.
        delegate*<long, long, long> larger = &Math.Max;
        Expect.Equal(2, larger(1, 2));

        // The framework's code passes spans, vectors and wide structs in more ways than a test can list.
        Expect.Equal("0.1 12345.678", $"{double.Parse("1e-1")} {12345678m / 1000m}");
        Expect.Equal("1267650600228229401496703205376", BigInteger.Pow(2, 100).ToString());
        Expect.Equal(new Complex(-5, 10), Complex.Multiply(new Complex(1, 2), new Complex(3, 4)));
        Expect.Equal(new Vector4(2, 4, 6, 4), Vector4.Transform(new Vector4(1, 2, 3, 4), Matrix4x4.CreateScale(2)));

        // The one framework method whose hooks the canonical view shows.
        Jit.Precompiled.Run();
    }
}
