using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Jit;

// Calls a method that has ReadyToRun code. Only the framework has any, and the canonical view leaves
// the framework out, so the app loads a copy of one assembly, which counts as its own.
public static class Precompiled
{
    private const string Library = "System.Collections.Specialized.dll";

    public static unsafe void Run()
    {
        // Left for the harness to remove, since a profiler may read the file as late as Shutdown.
        string copy = Path.Join(Directory.CreateTempSubdirectory().FullName, Library);
        File.Copy(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), Library), copy);
        Assembly library = new AssemblyLoadContext("copy").LoadFromAssemblyPath(copy);
        MethodInfo createMask = library
            .GetType("System.Collections.Specialized.BitVector32")!
            .GetMethod("CreateMask", [typeof(int)])!;
        Expect.Equal(8, ((delegate*<int, int>)createMask.MethodHandle.GetFunctionPointer())(4));
    }
}
