// Answers a request on standard input with one line of JSON for each file: its methods and the paths of its
// dependencies, or why it cannot be explored. pytest/corcheck/explore/listing.py is the other side.
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Text.Json;

namespace Corcheck.Listing;

internal static class Lister
{
    private const int StackBytes = 256 << 20; // a signature's depth has no limit but its size

    public static int Run()
    {
        var thread = new Thread(Answer, StackBytes);
        thread.Start();
        thread.Join();
        return 0;
    }

    private static void Answer()
    {
        using JsonDocument request = JsonDocument.Parse(Console.OpenStandardInput());
        string[] Strings(string key) => [.. request.RootElement.GetProperty(key).EnumerateArray().Select(each => each.GetString()!)];
        string? copies = request.RootElement.GetProperty("copies").GetString();
        Resolver? resolver = copies is null ? null : new Resolver(Strings("directories"), copies);
        using Stream output = Console.OpenStandardOutput();
        foreach (string path in Strings("files"))
        {
            output.Write(Describe(path, resolver));
            output.WriteByte((byte)'\n');
        }
    }

    private static byte[] Describe(string path, Resolver? resolver)
    {
        try
        {
            using var image = new Image(path);
            if ((image.WhyNoCode() ?? (resolver is null ? null : image.WhyUnloadable())) is string obstacle)
            {
                return Obstacle(obstacle);
            }

            return Json(json =>
            {
                json.WriteString("name", image.Name);
                WriteMethods(json, image.Metadata);
                resolver?.Write(json, image);
            });
        }
        catch (NoAssemblyException refused)
        {
            return Obstacle(refused.Message);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return Obstacle($"the file cannot be read: {error.Message}");
        }
        catch (Exception error) // the reader has many ways to refuse damaged tables
        {
            return Obstacle($"the assembly's metadata is damaged: {error.Message}");
        }
    }

    private static byte[] Obstacle(string cause) => Json(json => json.WriteString("obstacle", cause));

    private static byte[] Json(Action<Utf8JsonWriter> writeProperties)
    {
        var bytes = new MemoryStream();
        using (var json = new Utf8JsonWriter(bytes))
        {
            json.WriteStartObject();
            writeProperties(json);
            json.WriteEndObject();
        }

        return bytes.ToArray();
    }

    // A method is an array, since the framework has well over a hundred thousand.
    private static void WriteMethods(Utf8JsonWriter json, MetadataReader metadata)
    {
        var names = new Names(metadata);
        json.WriteStartArray("methods");
        foreach (MethodDefinitionHandle handle in metadata.MethodDefinitions)
        {
            MethodDefinition method = metadata.GetMethodDefinition(handle);
            MethodSignature<string> signature = method.DecodeSignature(names, method);
            json.WriteStartArray();
            json.WriteNumberValue(MetadataTokens.GetToken(handle));
            json.WriteStringValue(names.Of(method.GetDeclaringType()));
            json.WriteStringValue(metadata.GetString(method.Name));
            json.WriteStringValue(signature.ReturnType);
            json.WriteStartArray();
            foreach (string parameter in signature.ParameterTypes)
            {
                json.WriteStringValue(parameter);
            }

            json.WriteEndArray();
            json.WriteBooleanValue((method.Attributes & MethodAttributes.Static) != 0);
            json.WriteNumberValue(signature.GenericParameterCount);
            json.WriteStringValue(WhyNoBody(method));
            json.WriteEndArray();
        }

        json.WriteEndArray();
    }

    private static string WhyNoBody(MethodDefinition method) =>
        (method.Attributes & MethodAttributes.Abstract) != 0 ? "abstract"
        : method.RelativeVirtualAddress == 0 || (method.ImplAttributes & MethodImplAttributes.CodeTypeMask) != MethodImplAttributes.IL ? "no-body"
        : "";
}
