using System;
using System.IO;
using System.Runtime.CompilerServices;

namespace Dependency;

public static class Witness
{
    /// <summary>Leaves proof that some code of the samples has run.</summary>
    public static int Ran(string what)
    {
        File.AppendAllText(Environment.GetEnvironmentVariable("SAMPLE_RAN"), what + "\n");
        return 1;
    }

    [ModuleInitializer]
    internal static void Initialize() => Ran("the dependency's module initializer");
}
