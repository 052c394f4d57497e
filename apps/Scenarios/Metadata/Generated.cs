// Runs the assemblies that apps/Oddities writes. Their code is compiled on the main thread: above
// its stack nothing is mapped, so a read far past a buffer there always faults.
using System.Reflection;
using Loader;

namespace Metadata;

internal static unsafe class Generated
{
    public static string PathOf(string file) => Plugins.PathOf(Path.Join("metadata", file));

    public static Assembly Load(string name) => Assembly.LoadFrom(PathOf(name + ".dll"));

    public static void RunSteps(Assembly assembly)
    {
        Func<bool> awaitsRejit = OddTargets.Awaiting(assembly);
        do
        {
            Expect.Equal(0, Run(assembly, "Steps"), "the number of wrong results");
        }
        while (awaitsRejit());
    }

    public static int Run(Assembly assembly, string type) => Call(assembly.GetType(type, throwOnError: true)!.GetMethod("Run")!);

    public static int Call(MethodInfo method) => ((delegate*<int>)method.MethodHandle.GetFunctionPointer())();
}
