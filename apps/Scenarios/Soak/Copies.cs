using System.Reflection;
using Loader;

// The namespace makes its methods targets for a profiler to rewrite.
namespace Rewrite;

public static class Copies
{
    private const int Times = 20;

    public static void Run()
    {
        byte[] image = File.ReadAllBytes(Plugins.PathOf("Plugin.dll"));
        var loaded = new HashSet<Assembly>();
        for (int time = 0; time < Times; time++)
        {
            Expect.Equal(time + 1, Add(time, 1));
            loaded.Add(LoadCopy(image));
        }

        Expect.Equal(Times, loaded.Count);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Add(int first, int second) => first + second;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static Assembly LoadCopy(byte[] image) => Assembly.Load(image);
}
