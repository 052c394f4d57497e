// Reads shapes that are written in IL; docs/il.md has the notation. Every method is
// `static int32 (int32)`. Nothing is checked or tidied: a body is encoded exactly as it is written.
using System.Globalization;
using System.Text.RegularExpressions;

namespace Corpus.Generator;

internal sealed record IlMethod(string Name, List<string[]> Statements);

internal sealed record IlShape(string Name, List<(int Argument, int Result)> Cases, List<IlMethod> Methods);

internal static class IlText
{
    public static IEnumerable<Shape> Read(string family, string text)
    {
        List<IlShape> shapes = [];
        foreach (string statement in Regex.Replace(text, "//.*", "").Replace(":", ":;").Split('\n', ';'))
        {
            string[] words = statement.Split(' ', StringSplitOptions.RemoveEmptyEntries);
            switch (words)
            {
                case []:
                    break;
                case [".shape", string name]:
                    shapes.Add(new IlShape(name, [], [new IlMethod("Shape", [])]));
                    break;
                case var _ when shapes.Count == 0:
                    throw new InvalidDataException($"{family}: '{statement}' comes before any .shape");
                case [".case", string argument, string result]:
                    shapes[^1].Cases.Add((Number(argument), Number(result)));
                    break;
                case [".method", string name]:
                    shapes[^1].Methods.Add(new IlMethod(name, []));
                    break;
                default:
                    shapes[^1].Methods[^1].Statements.Add(words);
                    break;
            }
        }

        return shapes.Select(shape => new IlAssembly(shape).Build(family));
    }

    public static int Number(string word) =>
        int.TryParse(word, CultureInfo.InvariantCulture, out int number)
            ? number
            : throw new InvalidDataException($"'{word}' is not a number");
}
