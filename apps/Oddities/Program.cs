// Writes assemblies that the runtime accepts, and that C# cannot spell. They are files, because
// many profilers pass over modules that are emitted at run time.
using Oddities;

if (args is not [string output])
{
    Console.Error.WriteLine("usage: Oddities OUTPUT-DIRECTORY");
    return 2;
}

Directory.CreateDirectory(output);
Image[] images =
[
    Literals.Build(), Names.Build(), .. Manifests.Build(), Signatures.Build(), Counts.Build(), Depth.Build(),
    .. Cycles.Build(), .. Empty.Build(), Fresh.Build(),
];
foreach (Image image in images)
{
    File.WriteAllBytes(Path.Join(output, image.File + ".dll"), image.Serialize());
}

// Last, because the build takes it as the sign that all is there.
File.WriteAllBytes(Path.Join(output, "Symbols.pdb"), Manifests.Symbols());
return 0;
