using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Jit;

// Only the framework has ReadyToRun code, but the canonical view and many profilers pass over the
// framework. A copy of one of its assemblies counts as the app's own.
internal static class FrameworkCopy
{
    public static Assembly Load(string library)
    {
        // The harness removes the working directory. A profiler may read the file as late as Shutdown.
        string copy = Path.GetFullPath(library);
        File.Copy(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), library), copy, overwrite: true);
        return new AssemblyLoadContext("copy").LoadFromAssemblyPath(copy);
    }
}
