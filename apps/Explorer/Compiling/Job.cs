using System.Globalization;
using System.Reflection;
using System.Runtime.Loader;

namespace Corcheck.Compiling;

/// <summary>What to compile. pytest/corcheck/explore/job.py writes the file.</summary>
internal sealed class Job
{
    private readonly string name, path;
    private readonly Dictionary<string, string> dependencies = new(StringComparer.OrdinalIgnoreCase);

    public Job(string file)
    {
        string[] fields = File.ReadAllText(file).Split('\0');
        (name, path) = (fields[0], fields[1]);
        SliceMilliseconds = long.Parse(fields[2], CultureInfo.InvariantCulture);
        Tokens = Array.ConvertAll(
            fields[3].Split(',', StringSplitOptions.RemoveEmptyEntries), text => int.Parse(text, CultureInfo.InvariantCulture));
        for (int i = 4; i + 1 < fields.Length; i += 2)
        {
            dependencies[fields[i]] = fields[i + 1];
        }
    }

    /// <summary>No method is begun after this long, so only a hang can reach the process's time limit.</summary>
    public long SliceMilliseconds { get; }

    public int[] Tokens { get; }

    /// <summary>An assembly with no path is the running framework's.</summary>
    public Assembly Load() => path.Length == 0
        ? Assembly.Load(new AssemblyName { Name = name })
        : new Context(dependencies).LoadFromAssemblyPath(path);

    // The default context would refuse an assembly that has the name of one of the framework's.
    private sealed class Context(Dictionary<string, string> paths) : AssemblyLoadContext("explore")
    {
        protected override Assembly? Load(AssemblyName wanted) =>
            paths.TryGetValue(wanted.Name ?? "", out string? found) ? LoadFromAssemblyPath(found) : null;
    }
}
