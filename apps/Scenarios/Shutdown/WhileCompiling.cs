using System.Reflection;

namespace Shutdown;

// The methods are the framework's, so the canonical view is the same however many get compiled.
public static class WhileCompiling
{
    private static readonly Type[] Elements =
    [
        typeof(byte), typeof(short), typeof(int), typeof(long), typeof(float), typeof(double), typeof(char),
        typeof(bool), typeof(decimal), typeof(Guid),
    ];

    private static int lastTuple;

    public static void Run() => Busy.ThroughExit(CompileAnother, late: 6);

    // Each number picks another of 100,000 value types, whose code cannot be shared.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void CompileAnother()
    {
        Type[] arguments = new Type[5];
        for (int i = 0, digits = Interlocked.Increment(ref lastTuple); i < arguments.Length; i++)
        {
            digits = Math.DivRem(digits, Elements.Length, out int digit);
            arguments[i] = Elements[digit];
        }

        Type tuple = typeof(ValueTuple<,,,,>).MakeGenericType(arguments);
        ConstructorInfo constructor = tuple.GetConstructor(arguments)!;
        RuntimeHelpers.PrepareMethod(constructor.MethodHandle, Array.ConvertAll(arguments, type => type.TypeHandle));
    }
}
