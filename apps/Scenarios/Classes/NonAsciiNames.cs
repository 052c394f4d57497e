namespace Classes;

public static class NonAsciiNames
{
    private static class Größe
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int 計算() => 3;
    }

    public static void Run()
    {
        Expect.Equal(3, Größe.計算());

        // C# allows no identifier outside the Basic Multilingual Plane.
        Emitter.CallMethod("Emitted.Clef\U0001D11E", "Deseret\U00010437");
    }
}
