// With DOTNET_STARTUP_HOOKS naming this assembly, the runtime calls this before Main. That is how
// the helper gets into an app that does not reference it.
internal static class StartupHook
{
    public static void Initialize() => Corcheck.Wrapping.Flush();
}
