// Compiles each top-level class of a C# file by itself.
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;
using Microsoft.CodeAnalysis.Text;

namespace Corpus.Generator;

internal sealed class CSharpShapes(string[] references, CSharpParseOptions language)
{
    private const string Usings = """
        global using System;
        global using System.Collections.Generic;
        global using System.Runtime.CompilerServices;
        global using System.Runtime.InteropServices;
        global using System.Threading.Tasks;
        global using Corcheck;
        """;

    // Pinned, so that a newer SDK does not change the shapes by choosing newer overloads.
    public static readonly CSharpParseOptions Ordinary = new(LanguageVersion.CSharp12);
    public static readonly CSharpParseOptions RuntimeAsync = new CSharpParseOptions(LanguageVersion.CSharp14).WithFeatures([new("runtime-async", "on")]);

    private readonly CSharpCompilation empty = CSharpCompilation.Create(
        null,
        [CSharpSyntaxTree.ParseText(Usings, language, Shape.Document("Usings", "cs"), Encoding.UTF8)],
        references.Select(path => MetadataReference.CreateFromFile(path)),
        new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary,
            optimizationLevel: OptimizationLevel.Release,
            allowUnsafe: true,
            generalDiagnosticOption: ReportDiagnostic.Error,
            specificDiagnosticOptions: [new("CS1701", ReportDiagnostic.Suppress)], // the runner refers to an older framework
            deterministic: true));

    public IEnumerable<Shape> Read(string family, string path)
    {
        SyntaxNode file = CSharpSyntaxTree.ParseText(File.ReadAllText(path), language).GetRoot();
        var classes = file.DescendantNodes().OfType<ClassDeclarationSyntax>().Where(each => each.Parent is BaseNamespaceDeclarationSyntax);
        foreach (ClassDeclarationSyntax shape in classes)
        {
            // The class stays on its line, so that errors and symbols have the file's line numbers.
            var gap = new string('\n', shape.GetLocation().GetLineSpan().StartLinePosition.Line);
            var source = SourceText.From($"namespace Corpus;{gap}{shape}\n", Encoding.UTF8, SourceHashAlgorithm.Sha256);
            string name = shape.Identifier.Text, document = Shape.Document(name, "cs");
            using MemoryStream image = new(), pdb = new();
            EmitResult result = empty
                .WithAssemblyName("Corpus." + name)
                .AddSyntaxTrees(CSharpSyntaxTree.ParseText(source, language, document))
                .Emit(
                    image,
                    pdb,
                    options: new EmitOptions(debugInformationFormat: DebugInformationFormat.PortablePdb, pdbFilePath: Shape.PdbFile(name)),
                    embeddedTexts: [EmbeddedText.FromSource(document, source)]);
            yield return result.Success
                ? new Shape(family, name, image.ToArray(), pdb.ToArray())
                : throw new InvalidDataException(
                    string.Join('\n', result.Diagnostics.Where(each => each.Severity == DiagnosticSeverity.Error)).Replace(document, path));
        }
    }
}
