using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using Corcheck.Listing;

namespace Corcheck;

/// <summary>A method that a profiler should instrument. Types are in reflection's own notation, such as
/// System.Collections.Generic.List`1[System.Int32].</summary>
internal sealed record Target(
    string Path, string Assembly, string Type, string Method, int Token,
    string Returns, string[] Parameters, bool IsStatic, int GenericArity)
{
    public static Target Of(MethodBase method) => new(
        method.Module.Assembly.Location, method.Module.Assembly.GetName().Name!, method.DeclaringType!.FullName!, method.Name,
        method.MetadataToken, ((method as MethodInfo)?.ReturnType ?? typeof(void)).ToString(),
        [.. method.GetParameters().Select(parameter => parameter.ParameterType.ToString())],
        method.IsStatic, method.IsGenericMethod ? method.GetGenericArguments().Length : 0);

    /// <summary>Each method with a body. The assembly is not loaded, so it may be one for a later runtime.</summary>
    public static List<Target> Read(string path)
    {
        using var image = new PEReader(File.OpenRead(path));
        MetadataReader metadata = image.GetMetadataReader();
        var names = new Names(metadata);
        string assembly = metadata.GetString(metadata.GetAssemblyDefinition().Name);
        return
        [
            .. from handle in metadata.MethodDefinitions
               let method = metadata.GetMethodDefinition(handle)
               where method.RelativeVirtualAddress != 0
               let signature = method.DecodeSignature(names, method)
               select new Target(
                   path, assembly, names.Of(method.GetDeclaringType()), metadata.GetString(method.Name), MetadataTokens.GetToken(handle),
                   signature.ReturnType, [.. signature.ParameterTypes], (method.Attributes & MethodAttributes.Static) != 0,
                   signature.GenericParameterCount),
        ];
    }
}
