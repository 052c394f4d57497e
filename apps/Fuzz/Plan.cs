using System.Text.Json;

namespace Fuzz;

/// <summary>Saves assemblies into a directory, with the two lists that the runner and the harness read.</summary>
internal sealed class Plan(string directory)
{
    private readonly List<string> lines = [];
    private readonly Dictionary<string, List<int>> having = [];

    public void Expect(IEnumerable<string> features)
    {
        foreach (string feature in features)
        {
            having.TryAdd(feature, []);
        }
    }

    public void Add(Unit unit, Method[] methods, string folder = "")
    {
        var image = new UnitImage(unit, methods);
        image.Save(Path.Join(directory, folder));
        foreach (Method method in methods)
        {
            Expect(method.Code.Features);
            foreach (string feature in method.Code.Features)
            {
                having[feature].Add(lines.Count);
            }

            Slot slot = method.Slot;
            string file = Path.Join(folder, image.FileName);
            lines.Add(string.Join('\t', lines.Count, file, image.TokenOf(slot.Method), image.TokenOf(slot.Caller), method.Ways, slot.Name));
        }
    }

    /// <summary>In a folder that has the number of its line, with the choices that made it.</summary>
    public void AddAlone(Unit unit, Method method)
    {
        string folder = $"{lines.Count}";
        Add(unit, [method], folder);
        var recipe = new Recipe(method.Slot.Number, method.Dice.Made);
        File.WriteAllText(Path.Join(directory, folder, "choices.json"), JsonSerializer.Serialize(recipe, Recipe.Json));
    }

    /// <summary>Each line of features.tsv has a feature, and in hexadecimal a bit for each line of the plan that has it.</summary>
    public void Save()
    {
        Directory.CreateDirectory(directory);
        File.WriteAllLines(Path.Join(directory, "features.tsv"), having.Select(each => $"{each.Key}\t{Mask(each.Value)}"));
        File.WriteAllLines(Path.Join(directory, "plan.tsv"), lines);
    }

    private string Mask(List<int> members)
    {
        byte[] bits = new byte[(lines.Count / 8) + 1];
        members.ForEach(line => bits[^(1 + (line / 8))] |= (byte)(1 << (line % 8)));
        return Convert.ToHexString(bits);
    }
}

internal sealed record Recipe(int Slot, Part Choices)
{
    public static readonly JsonSerializerOptions Json = new() { MaxDepth = 1000 };
}
