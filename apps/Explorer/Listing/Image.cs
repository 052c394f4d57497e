using System.Buffers.Binary;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Corcheck.Listing;

internal sealed class NoAssemblyException(string cause) : Exception(cause);

/// <summary>An assembly's file, read without loading it.</summary>
internal sealed class Image : IDisposable
{
    public const string CoreLibrary = "System.Private.CoreLib";

    public static readonly string Framework = System.IO.Path.GetDirectoryName(typeof(object).Assembly.Location)!;

    private readonly PEReader reader;

    public Image(string path)
    {
        Path = path;
        FileStream file = File.OpenRead(path);
        try
        {
            reader = Open(file);
            Metadata = reader.GetMetadataReader(MetadataReaderOptions.None);
            AssemblyDefinition assembly = Metadata.IsAssembly
                ? Metadata.GetAssemblyDefinition()
                : throw new NoAssemblyException("the file is a module with no assembly manifest");
            (Name, Version) = (Metadata.GetString(assembly.Name), assembly.Version);
        }
        catch
        {
            file.Dispose();
            throw;
        }
    }

    public string Path { get; }

    public MetadataReader Metadata { get; }

    public string Name { get; }

    public Version Version { get; }

    public IEnumerable<(string Name, Version Version)> References =>
        Metadata.AssemblyReferences.Select(Metadata.GetAssemblyReference).Select(each => (Metadata.GetString(each.Name), each.Version));

    /// <summary>It is the running framework's file, or an exact copy such as a self-contained app has.</summary>
    public bool IsOfFramework
    {
        get
        {
            var twin = new FileInfo(System.IO.Path.Join(Framework, Name + ".dll"));
            return twin.Exists && (twin.FullName == Path || File.ReadAllBytes(twin.FullName).AsSpan().SequenceEqual(File.ReadAllBytes(Path)));
        }
    }

    public void Dispose() => reader.Dispose();

    public string? WhyNoCode()
    {
        var names = new Names(Metadata);
        bool isReference = Metadata.GetAssemblyDefinition().GetCustomAttributes()
            .Select(each => Metadata.GetCustomAttribute(each).Constructor)
            .Select(each => each.Kind == HandleKind.MemberReference
                ? Metadata.GetMemberReference((MemberReferenceHandle)each).Parent
                : Metadata.GetMethodDefinition((MethodDefinitionHandle)each).GetDeclaringType())
            .Any(type => type.Kind != HandleKind.TypeSpecification && names.Of(type) == "System.Runtime.CompilerServices.ReferenceAssemblyAttribute");
        return isReference ? "the file is a reference assembly, whose methods have no real bodies" : null;
    }

    /// <summary>Why the runtime that this runs on cannot load it.</summary>
    public string? WhyUnloadable()
    {
        if (IsOfFramework)
        {
            return null;
        }

        if (Name == CoreLibrary)
        {
            return "the file is the core library of another runtime; choose that one with --runtime";
        }

        int needed = References.Where(each => each.Name is "System.Runtime" or CoreLibrary).Select(each => each.Version.Major).DefaultIfEmpty().Max();
        if (needed > Environment.Version.Major)
        {
            return $"the assembly is built for .NET {needed}, which is newer than .NET {Environment.Version.Major}; see --runtime";
        }

        CorFlags flags = reader.PEHeaders.CorHeader!.Flags;
        string machine = MachineName();
        if (machine == "x86" && (flags & (CorFlags.ILOnly | CorFlags.Requires32Bit)) == CorFlags.ILOnly)
        {
            return null;
        }

        try
        {
            // The runtime takes some images of other platforms, for their IL. To load one runs none of its code.
            new AssemblyLoadContext(null).LoadFromAssemblyPath(Path);
            return null;
        }
        catch (Exception refused) when (refused is BadImageFormatException or FileLoadException or FileNotFoundException)
        {
            string own = RuntimeInformation.ProcessArchitecture.ToString().ToLowerInvariant();
            return machine != own ? $"the assembly is built for {machine}, and the runtime is for {own}"
                : (flags & (CorFlags.ILOnly | CorFlags.ILLibrary)) == 0 ? "the assembly has native code for Windows, as C++/CLI makes"
                : $"the runtime cannot load the assembly: {refused.Message}";
        }
    }

    /// <summary>The file's bytes, with its module initializer made an ordinary method. Null if it has none.</summary>
    /// <remarks>The runtime runs that initializer before it compiles any method of the module.</remarks>
    public byte[]? WithoutModuleInitializer()
    {
        const int FlagsInRow = 6;
        foreach (MethodDefinitionHandle handle in Metadata.GetTypeDefinition(MetadataTokens.TypeDefinitionHandle(1)).GetMethods())
        {
            MethodDefinition method = Metadata.GetMethodDefinition(handle);
            if (Metadata.StringComparer.Equals(method.Name, ".cctor"))
            {
                byte[] bytes = File.ReadAllBytes(Path);
                int row = reader.PEHeaders.MetadataStartOffset + Metadata.GetTableMetadataOffset(TableIndex.MethodDef)
                    + ((MetadataTokens.GetRowNumber(handle) - 1) * Metadata.GetTableRowSize(TableIndex.MethodDef));
                BinaryPrimitives.WriteUInt16LittleEndian(bytes.AsSpan(row + FlagsInRow), (ushort)(method.Attributes & ~MethodAttributes.RTSpecialName));
                return bytes;
            }
        }

        return null;
    }

    private static PEReader Open(FileStream file)
    {
        Span<byte> start = stackalloc byte[4];
        start = start[..file.ReadAtLeast(start, start.Length, throwOnEndOfStream: false)];
        if (!start.StartsWith("MZ"u8))
        {
            throw new NoAssemblyException(start.IsEmpty ? "the file is empty"
                : start.SequenceEqual("\u007fELF"u8) ? "the file is native code (ELF), not an assembly"
                : "the file is not an assembly: it has no PE header");
        }

        file.Position = 0;
        try
        {
            var opened = new PEReader(file);
            if (opened.PEHeaders.SectionHeaders.Any(each => (long)each.PointerToRawData + each.SizeOfRawData > file.Length))
            {
                throw new NoAssemblyException("the file is truncated: a section runs past its end");
            }

            return opened.HasMetadata ? opened : throw new NoAssemblyException("the file is native code for Windows, not an assembly");
        }
        catch (Exception error) when (error is BadImageFormatException or ArgumentException)
        {
            throw new NoAssemblyException($"the file is truncated, or its PE headers are damaged: {error.Message}");
        }
    }

    // A ReadyToRun image has a number for its operating system mixed into the field.
    private string MachineName()
    {
        int field = (int)reader.PEHeaders.CoffHeader.Machine;
        return ((int[])[0, 0x7B79, 0x4644]).Select(system => (Machine)(field ^ system) switch
        {
            Machine.I386 => "x86",
            Machine.Amd64 => "x64",
            Machine.Arm64 => "arm64",
            Machine.ArmThumb2 => "arm",
            _ => null,
        }).FirstOrDefault(name => name is not null) ?? $"the machine 0x{field:x}";
    }
}
