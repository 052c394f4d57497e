// What the build says of the corpus: a row for each method that is offered for rewriting.
using System.Globalization;

namespace Corcheck;

public sealed class CorpusMethod(string[] columns)
{
    /// <summary>The shape's name, as in its scenario's ID.</summary>
    public string Owner => columns[1];

    public string Module => columns[2];

    public int Token => int.Parse(columns[3], CultureInfo.InvariantCulture);

    /// <summary>Whether this runtime can load the shape.</summary>
    public bool IsSupported => Environment.Version.Major >= int.Parse(columns[6], CultureInfo.InvariantCulture);

    public string ModulePath => Path.Join(CorpusManifest.Directory, Module);
}

public static class CorpusManifest
{
    internal static string Directory => Path.Join(AppContext.BaseDirectory, "corpus");

    public static CorpusMethod[] Read() =>
        Array.ConvertAll(File.ReadAllLines(Path.Join(Directory, "methods.tsv")), row => new CorpusMethod(row.Split('\t')));
}
