// Values that are too long for a buffer.
using System.Diagnostics.Tracing;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;
using Classes;
using Loader;

namespace Metadata;

public static class Literals
{
    public static void Run() => Generated.RunSteps(Generated.Load("Literals"));
}

public static class Signatures
{
    public static void Run() => Generated.RunSteps(Generated.Load("Signatures"));
}

public static class MemberNames
{
    public static void Run()
    {
        Assembly names = Generated.Load("Names");
        Generated.RunSteps(names);
        Exception? caught = null;
        try
        {
            _ = Generated.Run(names, "Failing");
        }
        catch (Exception exception)
        {
            caught = exception;
        }

        Expect.Equal(Sizes.Name("Names.Failure", 1025), caught?.GetType().FullName);
    }
}

public static class AssemblyNames
{
    public static void Run()
    {
        Generated.RunSteps(Generated.Load("Manifest"));
        for (int i = 0, count = Sizes.Names("Module").Count; i < count; i++)
        {
            Generated.RunSteps(Assembly.Load(File.ReadAllBytes(Generated.PathOf($"Module{i}.dll"))));
        }

        foreach (string name in Sizes.Names("Assembly"))
        {
            var emitted = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName { Name = name }, AssemblyBuilderAccess.Run);
            Expect.Equal(name, emitted.GetName().Name);
        }

        byte[] image = File.ReadAllBytes(Generated.PathOf("Module0.dll")), symbols = File.ReadAllBytes(Generated.PathOf("Symbols.pdb"));
        Generated.RunSteps(Assembly.Load(image, symbols));
    }
}

public static class Paths
{
    private const int LongestOnLinux = 4095;
    private const int LongestOnWindows = 3071; // Wine puts its own directory before it, within Linux's limit
    private const int LongestPart = 255;
    private const string FileName = "Plugin.dll";

    public static void Run()
    {
        string root = Directory.CreateDirectory("long-paths").FullName;
        foreach (int length in Sizes.UpTo(OperatingSystem.IsWindows() ? LongestOnWindows : LongestOnLinux))
        {
            if (length >= LongestPart)
            {
                Load(Padded(root, length - FileName.Length - 1));
            }
        }

        // Past a buffer in bytes, but not in characters.
        string wide = root;
        for (int i = 0; i < 12; i++)
        {
            wide = Path.Join(wide, new string('語', LongestPart / 3));
        }

        Load(wide);

        // Windows does not delete a file that is loaded.
        if (!OperatingSystem.IsWindows())
        {
            Directory.Delete(root, recursive: true);
        }
    }

    private static string Padded(string directory, int length)
    {
        while (length - directory.Length >= 2)
        {
            // No part may leave room for a separator alone.
            int left = length - directory.Length - 1;
            directory += Path.DirectorySeparatorChar + new string('x', left <= LongestPart ? left : LongestPart - 1);
        }

        return directory;
    }

    private static void Load(string directory)
    {
        string path = Path.Join(Directory.CreateDirectory(directory).FullName, FileName);
        File.Copy(Plugins.PathOf("Plugin.dll"), path, overwrite: true);
        Assembly plugin = new AssemblyLoadContext(null).LoadFromAssemblyPath(path);
        Expect.Equal(path, plugin.Location);
        Expect.Equal(Plugins.Answer, Plugins.Ask(plugin));
    }
}

// What is named while the app runs.
public static class RuntimeNames
{
    // EventSource refuses a name that, with its length and terminator, takes 64 KiB of UTF-8.
    private const int LongestProvider = 32_769;
    private const int Parameters = 1025;

    public static void Run()
    {
        var worker = new Thread(Rename);
        worker.Start();
        worker.Join();
        foreach (string name in Sizes.Names("Dynamic"))
        {
            Emitter.CallDynamicMethod(name);
        }

        foreach (string name in Sizes.Names("Provider", LongestProvider))
        {
            using var source = new EventSource(name);
            Expect.Equal(name, source.Name);
        }

        CallWithManyParameters();
        string message = Sizes.Name("Message", Sizes.Greatest);
        try
        {
            throw new Failure(message);
        }
        catch (Failure failure)
        {
            Expect.Equal(message, failure.Message);
        }
    }

    // A dynamic method's signature is in no module's metadata.
    private static void CallWithManyParameters()
    {
        var types = new Type[Parameters];
        Array.Fill(types, typeof(int));
        var callee = new DynamicMethod("Wide", typeof(int), types, typeof(RuntimeNames).Module);
        var caller = new DynamicMethod("CallWide", typeof(int), [], typeof(RuntimeNames).Module);
        ILGenerator il = callee.GetILGenerator();
        il.Emit(OpCodes.Ldarg, (short)(Parameters - 1));
        il.Emit(OpCodes.Ret);
        il = caller.GetILGenerator();
        for (int i = 1; i <= Parameters; i++)
        {
            il.Emit(OpCodes.Ldc_I4, i);
        }

        il.Emit(OpCodes.Call, callee);
        il.Emit(OpCodes.Ret);
        Expect.Equal(Parameters, caller.CreateDelegate<Func<int>>()());
    }

    private static void Rename()
    {
        foreach (string name in Sizes.Names("Thread"))
        {
            Thread.CurrentThread.Name = name;
        }

        Thread.CurrentThread.Name = Sizes.Name("Renamed", 4097);
    }

    private sealed class Failure(string message) : Exception(message);
}
