// The portable PDB of an assembly that is built with MetadataBuilder, and the debug directory that
// leads tools to it. This file stands alone, so that any generator can link it.
using System.Collections.Immutable;
using System.IO.Compression;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Security.Cryptography;

namespace Corpus.Generator;

/// <summary>Says that the code from an IL offset on belongs to a line, which counts from 1.
/// As in a compiler's output, the stack should be empty there, and no prefix may come just before.</summary>
internal readonly record struct SourcePoint(int Offset, int Line);

/// <param name="document">The path of the one source file, as tools are to show it.</param>
/// <param name="text">That file's bytes. They are embedded, so the file need not exist.</param>
internal sealed class Symbols(string document, byte[] text)
{
    private const int FirstColumn = 1, Width = 1;

    private static readonly Guid Sha256 = new("8829d00f-11b8-4213-878b-770e8597ac16");
    private static readonly Guid IlAssembler = new("af046cd3-d0e1-11d2-977c-00a0c9b4d50c");
    private static readonly Guid EmbeddedSource = new("0e8a571b-6926-466e-b4ad-8ab04611f5fe");

    private readonly Dictionary<MethodDefinitionHandle, (StandaloneSignatureHandle Locals, SourcePoint[] Points)> methods = [];

    /// <summary>The points' offsets must rise. A method that is never added has no source.</summary>
    public void Add(MethodDefinitionHandle method, StandaloneSignatureHandle locals, IEnumerable<SourcePoint> points) =>
        methods.Add(method, (locals, [.. points]));

    /// <summary>Call this once <paramref name="assembly"/> has all its rows. The directory is for ManagedPEBuilder,
    /// and the PDB belongs beside the assembly, as <paramref name="fileName"/>.</summary>
    public (byte[] Pdb, DebugDirectoryBuilder Directory) Build(MetadataBuilder assembly, string fileName, MethodDefinitionHandle entryPoint = default)
    {
        var tables = new MetadataBuilder();
        DocumentHandle source = AddDocument(tables);
        for (int row = 1; row <= assembly.GetRowCount(TableIndex.MethodDef); row++)
        {
            if (methods.TryGetValue(MetadataTokens.MethodDefinitionHandle(row), out var method) && method.Points.Length > 0)
            {
                tables.AddMethodDebugInformation(source, tables.GetOrAddBlob(Encode(method.Locals, method.Points)));
            }
            else
            {
                tables.AddMethodDebugInformation(default, default);
            }
        }

        ImmutableArray<byte> checksum = default;
        var builder = new PortablePdbBuilder(tables, assembly.GetRowCounts(), entryPoint, blobs => BlobContentId.FromHash(checksum = Hash(blobs)));
        var pdb = new BlobBuilder();
        var directory = new DebugDirectoryBuilder();
        directory.AddCodeViewEntry(fileName, builder.Serialize(pdb), builder.FormatVersion);
        directory.AddPdbChecksumEntry("SHA256", checksum);
        directory.AddReproducibleEntry();
        return (pdb.ToArray(), directory);
    }

    private static ImmutableArray<byte> Hash(IEnumerable<Blob> blobs)
    {
        using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        foreach (Blob blob in blobs)
        {
            hash.AppendData(blob.GetBytes());
        }

        return [.. hash.GetHashAndReset()];
    }

    // The sequence points blob of the Portable PDB format: each record after the first is a difference.
    private static BlobBuilder Encode(StandaloneSignatureHandle locals, SourcePoint[] points)
    {
        var blob = new BlobBuilder();
        blob.WriteCompressedInteger(MetadataTokens.GetRowNumber(locals));
        SourcePoint? previous = null;
        foreach (SourcePoint point in points)
        {
            if (point.Line < 1 || point.Offset <= (previous?.Offset ?? -1))
            {
                throw new ArgumentException($"{point} has no line, or does not come after the point before it");
            }

            blob.WriteCompressedInteger(point.Offset - (previous?.Offset ?? 0));
            blob.WriteCompressedInteger(0); // it ends on the same line
            blob.WriteCompressedInteger(Width);
            if (previous is SourcePoint before)
            {
                blob.WriteCompressedSignedInteger(point.Line - before.Line);
                blob.WriteCompressedSignedInteger(0); // in the same column
            }
            else
            {
                blob.WriteCompressedInteger(point.Line);
                blob.WriteCompressedInteger(FirstColumn);
            }

            previous = point;
        }

        return blob;
    }

    private DocumentHandle AddDocument(MetadataBuilder tables)
    {
        DocumentHandle added = tables.AddDocument(
            tables.GetOrAddDocumentName(document), tables.GetOrAddGuid(Sha256), tables.GetOrAddBlob(SHA256.HashData(text)), tables.GetOrAddGuid(IlAssembler));
        var deflated = new MemoryStream();
        using (var deflating = new DeflateStream(deflated, CompressionLevel.Fastest))
        {
            deflating.Write(text);
        }

        var embedded = new BlobBuilder();
        embedded.WriteInt32(text.Length);
        embedded.WriteBytes(deflated.ToArray());
        tables.AddCustomDebugInformation(added, tables.GetOrAddGuid(EmbeddedSource), tables.GetOrAddBlob(embedded));
        return added;
    }
}
