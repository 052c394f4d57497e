// One generated method, as a line of a plan gives it. The columns, between tabs, are: an ID, the assembly's
// file, the method's token, its caller's token, the number of its ways, its name, and any INPUT=RESULT.
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

namespace Corcheck.Fuzzing;

internal sealed unsafe class Sample(string directory, string[] columns)
{
    private static readonly Dictionary<string, Module> modules = [];
    private static readonly HashSet<string> fileNames = [];

    private delegate*<void> caller;

    public string Id => columns[0];

    public string File { get; } = Path.GetFullPath(columns[1], directory);

    public int Token { get; } = Number(columns[2]);

    public int Ways => Number(columns[4]);

    public string Name => columns[5];

    public (Input Input, string Result)[] Expected { get; } =
        Array.ConvertAll(columns[6..], pair => (Input.Parse(pair[..pair.IndexOf('=')]), pair[(pair.IndexOf('=') + 1)..]));

    public Module Module => modules.TryGetValue(File, out Module? loaded) ? loaded : modules[File] = Load(File).ManifestModule;

    /// <summary>Of the latest call.</summary>
    public Exception? Escaped { get; private set; }

    public static Sample[] Read(string plan) =>
        Array.ConvertAll(System.IO.File.ReadAllLines(plan), line => new Sample(Path.GetDirectoryName(plan)!, line.Split('\t')));

    /// <returns>The call's trail: in words, or else as a hash.</returns>
    public string Call(Input input, bool inWords)
    {
        Steer.Begin(input);
        Trail.Begin(inWords);
        Awaitables.Begin();
        Escaped = null;
        try
        {
            if (caller == null)
            {
                caller = (delegate*<void>)Module.ModuleHandle.ResolveMethodHandle(Number(columns[3])).GetFunctionPointer();
            }

            SoilStack();
            caller();
        }
        catch (Exception escaped)
        {
            // No filter here: a wrapper that catches and rethrows would rightly run it after the method's finally blocks.
            Escaped = escaped;
        }

        return Trail.End(Escaped);
    }

    // While a failure is shrunk, a plan has many versions of one assembly.
    private static Assembly Load(string file) =>
        fileNames.Add(Path.GetFileName(file)) ? Assembly.LoadFrom(file) : new AssemblyLoadContext(file).LoadFromAssemblyPath(file);

    // So that a local which should have been zeroed, and was not, shows.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void SoilStack() => (stackalloc byte[4096]).Fill(0xa5);

    private static int Number(string text) => int.Parse(text, CultureInfo.InvariantCulture);
}
