using System.Runtime.InteropServices;
using System.Text.Json.Nodes;

namespace Corcheck.Listing;

/// <summary>Where the .deps.json files of a directory say that assemblies are.</summary>
internal static class DepsFiles
{
    private static readonly string[] Platforms = [RuntimeInformation.RuntimeIdentifier, "linux", "unix"];

    private static readonly string Packages = Environment.GetEnvironmentVariable("NUGET_PACKAGES")
        ?? Path.Join(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile), ".nuget", "packages");

    /// <summary>The best first. Not all of them exist.</summary>
    public static IEnumerable<string> AssetsIn(string directory) =>
        Directory.GetFiles(directory, "*.deps.json").Order(StringComparer.Ordinal).SelectMany(file => AssetsOf(file, directory));

    private static List<string> AssetsOf(string file, string directory)
    {
        List<string> paths = [];
        try
        {
            JsonNode? root = new FileInfo(file).Length > 0 ? JsonNode.Parse(File.ReadAllText(file)) : null;
            foreach ((string library, JsonNode? parts) in Members(root?["targets"]).SelectMany(target => Members(target.Value)))
            {
                // A library project's build leaves its packages in NuGet's cache.
                string package = Path.Join(Packages, (string?)root!["libraries"]?[library]?["path"] ?? library);
                IEnumerable<string> specific =
                    from platform in Platforms
                    from asset in Members(parts?["runtimeTargets"])
                    where (string?)asset.Value?["rid"] == platform && (string?)asset.Value["assetType"] == "runtime"
                    select asset.Key;
                paths.AddRange(specific.SelectMany(asset => (string[])[Path.Join(directory, asset), Path.Join(package, asset)]));
                paths.AddRange(Members(parts?["runtime"]).SelectMany(
                    asset => (string[])[Path.Join(directory, Path.GetFileName(asset.Key)), Path.Join(package, asset.Key)]));
            }
        }
        catch (Exception) // what a damaged file would have found is reported as missing
        {
        }

        return paths;
    }

    private static JsonObject Members(JsonNode? node) => node as JsonObject ?? [];
}
