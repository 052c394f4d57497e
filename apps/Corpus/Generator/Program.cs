// Builds the corpus. Each shape becomes an assembly of its own, so that a profiler which rewrites
// a whole module as it loads meets only the shapes that are being run.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

namespace Corpus.Generator;

/// <summary>The assembly Corpus.NAME, which holds the class of the same name, and its portable PDB.</summary>
internal sealed record Shape(string Family, string Name, byte[] Image, byte[] Pdb)
{
    /// <summary>The major version of the first runtime that can load it, or 0 if all can.</summary>
    public int FirstRuntime { get; init; }

    public static string PdbFile(string name) => $"Corpus.{name}.pdb";

    /// <summary>The source is embedded, under the root that deterministic builds use.</summary>
    public static string Document(string name, string extension) => $"/_/corpus/Corpus.{name}.{extension}";
}

internal static class Program
{
    private const string Manifest = "methods.tsv";
    private const int ImplFlagsColumn = 4;
    private const int FirstWithRuntimeAsync = 11;

    private static int Main(string[] args)
    {
        if (args is not [string sources, string references, string asyncReferences, string output])
        {
            Console.Error.WriteLine("usage: Corpus.Generator SHAPES-DIRECTORY FILE-OF-REFERENCES FILE-OF-ASYNC-REFERENCES OUTPUT-DIRECTORY");
            return 2;
        }

        try
        {
            var compiler = new CSharpShapes(File.ReadAllLines(references), CSharpShapes.Ordinary);
            var asyncCompiler = new CSharpShapes(File.ReadAllLines(asyncReferences), CSharpShapes.RuntimeAsync);
            Write(
                [
                    .. Sweeps.All(),
                    .. Directory.GetFiles(sources, "*.il").SelectMany(path => IlText.Read(FamilyOf(path), File.ReadAllText(path))),
                    .. Directory.GetFiles(sources, "*.cs").SelectMany(path => compiler.Read(FamilyOf(path), path)),
                    .. Directory.GetFiles(Path.Join(sources, "RuntimeAsync")).SelectMany(path => asyncCompiler.Read(FamilyOf(path), path))
                        .Select(shape => shape with { FirstRuntime = FirstWithRuntimeAsync }),
                ],
                output);
            return 0;
        }
        catch (InvalidDataException bad)
        {
            Console.Error.WriteLine("error: " + bad.Message);
            return 1;
        }
    }

    private static string FamilyOf(string path) => Hyphenated(Path.GetFileNameWithoutExtension(path));

    private static string Hyphenated(string name) =>
        Regex.Replace(name, "(?<=.)[A-Z]|(?<=[a-z])[0-9]", "-$0").ToLowerInvariant();

    private static void Write(Shape[] shapes, string output)
    {
        if (shapes.GroupBy(shape => shape.Name).FirstOrDefault(same => same.Count() > 1) is { } twins)
        {
            throw new InvalidDataException($"two shapes are named {twins.Key}");
        }

        if (Directory.Exists(output))
        {
            Directory.Delete(output, recursive: true);
        }

        Directory.CreateDirectory(output);
        List<string> rows = [];
        foreach (Shape shape in shapes.OrderBy(shape => shape.Name, StringComparer.Ordinal))
        {
            string file = $"Corpus.{shape.Name}.dll";
            rows.AddRange(TakeTargets(shape).Select(target => $"{shape.Family}\t{Hyphenated(shape.Name)}\t{file}\t{target}\t{shape.FirstRuntime}"));
            File.WriteAllBytes(Path.Join(output, file), shape.Image);
            File.WriteAllBytes(Path.Join(output, Shape.PdbFile(shape.Name)), shape.Pdb);
        }

        // Last, because the build takes it as the sign that all is there.
        File.WriteAllLines(Path.Join(output, Manifest), rows);
    }

    // Forbids inlining the shape's methods, since a call to an inlined copy would prove nothing.
    private static List<string> TakeTargets(Shape shape)
    {
        using var image = new PEReader([.. shape.Image]);
        MetadataReader metadata = image.GetMetadataReader();
        int table = image.PEHeaders.MetadataStartOffset + metadata.GetTableMetadataOffset(TableIndex.MethodDef);
        List<string> targets = [];
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            string type = NameOf(metadata, method.GetDeclaringType()), name = metadata.GetString(method.Name);
            if (method.RelativeVirtualAddress != 0 && IsTarget(type, name))
            {
                int row = table + ((MetadataTokens.GetRowNumber(handle) - 1) * metadata.GetTableRowSize(TableIndex.MethodDef));
                shape.Image[row + ImplFlagsColumn] |= (byte)MethodImplAttributes.NoInlining;
                targets.Add($"{MetadataTokens.GetToken(handle)}\t{type}\t{name}");
            }
        }

        return targets.Count > 0 ? targets : throw new InvalidDataException($"{shape.Name} has no method named Shape");
    }

    private static bool IsTarget(string type, string method) =>
        method.Contains("Shape")
        || (method == "MoveNext" && type.Contains("+<Shape"))
        || (method == ".ctor" && type.Contains("+Shape"));

    private static string NameOf(MetadataReader metadata, TypeDefinitionHandle handle)
    {
        TypeDefinition type = metadata.GetTypeDefinition(handle);
        string outer = type.IsNested ? NameOf(metadata, type.GetDeclaringType()) + "+" : metadata.GetString(type.Namespace) + ".";
        return outer + metadata.GetString(type.Name);
    }
}
