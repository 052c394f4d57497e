namespace Interop;

// The app has no native code. Only the runtime calls into managed code here.
public static class RuntimeCalls
{
    public static void Run()
    {
        RuntimeHelpers.RunClassConstructor(typeof(Sound).TypeHandle);
        Expect.Equal(42, Sound.Value);
        try
        {
            RuntimeHelpers.RunClassConstructor(typeof(Broken).TypeHandle);
            Expect.True(false);
        }
        catch (TypeInitializationException thrown)
        {
            Expect.True(thrown.InnerException is Failure);
        }
    }

    private sealed class Failure : Exception;

    private static class Sound
    {
        public static readonly int Value;

        static Sound() => Value = 42;
    }

    private static class Broken
    {
        static Broken() => throw new Failure();
    }
}
