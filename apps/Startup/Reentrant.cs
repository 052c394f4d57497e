// The first method is entered again before it has returned: by recursion, and from the events that the
// runtime raises while it looks for an assembly and when it has loaded one. An injected loader raises them too.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using Corcheck;

namespace Startup;

public static class Reentrant
{
    private const int Depth = 3;
    private const string Unknown = "Plugin.Unknown";

    private static int depth, deepest, resolutions, loads;

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static int Main(string[] args)
    {
        if (args.Length == 0)
        {
            deepest = Math.Max(deepest, ++depth);
            if (depth < Depth)
            {
                _ = Main(args);
            }

            return --depth;
        }

        _ = Main([]);
        AppDomain.CurrentDomain.AssemblyResolve += OnResolving;
        AppDomain.CurrentDomain.AssemblyLoad += OnLoad;
        _ = Assembly.Load(Unknown);
        AppDomain.CurrentDomain.AssemblyLoad -= OnLoad;
        AppDomain.CurrentDomain.AssemblyResolve -= OnResolving;
        return Program.Main(args);
    }

    public static void Run()
    {
        Expect.True(deepest >= Depth);
        Expect.Equal(1, resolutions);
        Expect.Equal(1, loads);
    }

    private static Assembly? OnResolving(object? sender, ResolveEventArgs wanted)
    {
        if (!wanted.Name.StartsWith(Unknown, StringComparison.Ordinal))
        {
            return null;
        }

        resolutions++;
        _ = Main([]);
        return Assembly.Load("Plugin");
    }

    private static void OnLoad(object? sender, AssemblyLoadEventArgs loaded)
    {
        if (loaded.LoadedAssembly.GetName().Name == "Plugin")
        {
            loads++;
            _ = Main([]);
        }
    }
}
