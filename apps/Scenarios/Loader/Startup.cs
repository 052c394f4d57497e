namespace Loader;

public static class Startup
{
    public static void Run() => Expect.True(AppDomain.CurrentDomain.IsDefaultAppDomain());
}
