// Compiles each top-level class of a C# file by itself.
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Emit;

namespace Corpus.Generator;

internal sealed class CSharpShapes(string[] references)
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
    private static readonly CSharpParseOptions Language = new(LanguageVersion.CSharp12);

    private readonly CSharpCompilation empty = CSharpCompilation.Create(
        null,
        [CSharpSyntaxTree.ParseText(Usings, Language)],
        references.Select(path => MetadataReference.CreateFromFile(path)),
        new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary,
            optimizationLevel: OptimizationLevel.Release,
            allowUnsafe: true,
            generalDiagnosticOption: ReportDiagnostic.Error,
            deterministic: true));

    public IEnumerable<Shape> Read(string family, string path)
    {
        SyntaxNode file = CSharpSyntaxTree.ParseText(File.ReadAllText(path), Language).GetRoot();
        var classes = file.DescendantNodes().OfType<ClassDeclarationSyntax>().Where(each => each.Parent is BaseNamespaceDeclarationSyntax);
        foreach (ClassDeclarationSyntax shape in classes)
        {
            int line = shape.GetLocation().GetLineSpan().StartLinePosition.Line + 1;
            string name = shape.Identifier.Text, source = $"namespace Corpus;\n#line {line} \"{path}\"\n{shape}";
            using var image = new MemoryStream();
            EmitResult result = empty
                .WithAssemblyName("Corpus." + name)
                .AddSyntaxTrees(CSharpSyntaxTree.ParseText(source, Language))
                .Emit(image);
            yield return result.Success
                ? new Shape(family, name, image.ToArray())
                : throw new InvalidDataException(string.Join('\n', result.Diagnostics.Where(each => each.Severity == DiagnosticSeverity.Error)));
        }
    }
}
