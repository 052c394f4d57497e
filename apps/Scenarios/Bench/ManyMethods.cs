// For ci/bench: compiles many methods, each with a name of its own.
using System.Reflection.Emit;

namespace Bench;

public static class ManyMethods
{
    public static void Run()
    {
        int count = int.Parse(Environment.GetEnvironmentVariable("BENCH_METHODS") ?? "1"), called = 0;
        Random random = new(1);
        for (; called < count; called++)
        {
            DynamicMethod method = new($"Method{random.Next()}", null, null, typeof(ManyMethods));
            method.GetILGenerator().Emit(OpCodes.Ret);
            method.CreateDelegate<Action>()();
        }

        Expect.True(called == count);
    }
}
