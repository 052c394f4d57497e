namespace Classes;

public static class LongNames
{
    public static void Run()
    {
        // 1,023 characters are the most that an emitted type's name may have.
        Emitter.CallMethod("Emitted.Type" + Digits(1000) + "EndOfTheWay", "Method" + Digits(3000) + "End");
        Emitter.CallDynamicMethod("Dynamic" + Digits(5000) + "End");
    }

    private static string Digits(int count) => string.Concat(Enumerable.Repeat("0123456789", count / 10));
}
