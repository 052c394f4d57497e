namespace Classes;

public static class UnprintableNames
{
    public static void Run()
    {
        Emitter.CallMethod("Emitted.Line\nBreak", "Escape\u001b[2J\tReverse\u202e");
        Emitter.CallMethod("Emitted.Lone\ud800Surrogate", "Lone\udc00Surrogate");
    }
}
