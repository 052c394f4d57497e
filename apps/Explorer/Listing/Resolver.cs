using System.Text.Json;

namespace Corcheck.Listing;

/// <summary>Finds all that an assembly refers to, directly or not, so that the profiled process need not search.</summary>
/// <param name="directories">Where to look after the assembly's own directory and its deps files.</param>
/// <param name="copies">A directory for the assemblies whose module initializers must not run.</param>
internal sealed class Resolver(string[] directories, string copies)
{
    private readonly Dictionary<string, Found?> files = [];
    private readonly Dictionary<string, ILookup<string, string>> assets = [];

    public void Write(Utf8JsonWriter json, Image image)
    {
        Dictionary<string, Found> found = new(StringComparer.OrdinalIgnoreCase);
        List<string> missing = [];
        Found? own = image.IsOfFramework ? null : files.GetValueOrDefault(image.Path) ?? (files[image.Path] = Note(image));
        if (own is not null)
        {
            string home = Path.GetDirectoryName(image.Path)!;
            HashSet<string> seen = new(StringComparer.OrdinalIgnoreCase) { image.Name };
            Queue<string> waiting = new(own.References);
            while (waiting.TryDequeue(out string? name))
            {
                if (!seen.Add(name))
                {
                    continue;
                }

                // As the host does, this takes the app's own copy only if it is newer than the framework's.
                Found? shared = Read(Path.Join(Image.Framework, name + ".dll"));
                Found? local = name == Image.CoreLibrary ? null : Places(home, name).Select(Read).FirstOrDefault(each => each is not null);
                if (local is not null && (shared is null || local.Version > shared.Version))
                {
                    found[name] = local;
                    Array.ForEach(local.References, waiting.Enqueue);
                }
                else if (shared is null && own.References.Contains(name))
                {
                    missing.Add(name);
                }
            }
        }

        json.WriteString("load", own?.Loadable.Value ?? "");
        json.WriteStartArray("missing");
        missing.ForEach(json.WriteStringValue);
        json.WriteEndArray();
        json.WriteStartArray("dependencies");
        foreach ((string name, Found each) in found)
        {
            json.WriteStartArray();
            Array.ForEach([name, each.Path, each.Loadable.Value], json.WriteStringValue);
            json.WriteEndArray();
        }

        json.WriteEndArray();
    }

    private IEnumerable<string> Places(string home, string name)
    {
        if (!assets.TryGetValue(home, out ILookup<string, string>? listed))
        {
            assets[home] = listed = DepsFiles.AssetsIn(home).ToLookup(each => Path.GetFileNameWithoutExtension(each), StringComparer.OrdinalIgnoreCase);
        }

        return [.. listed[name], .. from directory in directories.Prepend(home) from end in (string[])[".dll", ".exe"] select Path.Join(directory, name + end)];
    }

    // Null unless the file is an assembly with code.
    private Found? Read(string path)
    {
        if (files.TryGetValue(path, out Found? known))
        {
            return known;
        }

        try
        {
            // A pipe has no length, and to open one would wait for ever.
            using Image? image = new FileInfo(path) is { Exists: true, Length: > 0 } ? new Image(path) : null;
            return files[path] = image is not null && image.WhyNoCode() is null ? Note(image) : null;
        }
        catch (Exception) // a damaged neighbour is as good as missing
        {
            return files[path] = null;
        }
    }

    private Found Note(Image image)
    {
        (string path, byte[]? harmless) = (image.Path, image.WithoutModuleInitializer());
        return new Found(path, image.Version, [.. image.References.Select(each => each.Name)], new(() => harmless is null ? path : Copy(path, harmless)));
    }

    // The copy keeps the file's name and its symbols, since profilers go by both.
    private string Copy(string original, byte[] bytes)
    {
        string directory = Directory.CreateDirectory(Path.Join(copies, Path.GetRandomFileName())).FullName;
        string copy = Path.Join(directory, Path.GetFileName(original)), symbols = Path.ChangeExtension(original, ".pdb");
        File.WriteAllBytes(copy, bytes);
        if (File.Exists(symbols))
        {
            File.Copy(symbols, Path.ChangeExtension(copy, ".pdb"));
        }

        return copy;
    }

    private sealed record Found(string Path, Version Version, string[] References, Lazy<string> Loadable);
}
