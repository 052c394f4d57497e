// What the apps need of the operating system and cannot ask the framework for, because that would add threads
// and assemblies to a scenario, or because the framework does not know.
using System.Runtime.CompilerServices;

namespace Corcheck;

public abstract unsafe class Host
{
    public static Host Current { get; } = OperatingSystem.IsWindows() ? new WindowsHost() : new LinuxHost();

    /// <summary>The processor time of this thread. Unlike the clock, it leaves out what other processes take.</summary>
    public abstract long ThreadNanoseconds();

    /// <summary>The name of each thread but the main one, as the system knows it. One with no name may have any.</summary>
    public abstract List<string> ThreadNames();

    // A caller may be waiting for tiered compilation to rest, so this is optimised from the start.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public bool HasThread(string start)
    {
        foreach (string name in ThreadNames())
        {
            if (name.StartsWith(start, StringComparison.Ordinal))
            {
                return true;
            }
        }

        return false;
    }

    /// <summary>Starts a thread that the runtime does not know. Returns 0 if it cannot.</summary>
    public abstract nint StartThread(delegate* unmanaged<nint, nint> start, nint argument);

    /// <summary>Returns the lower half of the thread's result.</summary>
    public abstract int JoinThread(nint thread);

    /// <summary>How many mappings there are of the files whose paths start so.</summary>
    public abstract int CountMappings(string path);

    /// <summary>Whether any file whose path starts so is open.</summary>
    public abstract bool HasOpenFile(string path);

    /// <summary>Whether anything still holds the library.</summary>
    public abstract bool HoldsLibrary(string path);

    /// <summary>Finds an export without keeping the library in the process. Returns false if it is not loaded.</summary>
    internal abstract bool FindExport(string library, string name, out nint function);

    /// <summary>An export of the library that corcheck puts into every app, or 0.</summary>
    public abstract nint WitnessExport(string name);

    /// <summary>Sends this process's runtime a diagnostics command, and reads its reply.</summary>
    internal abstract void Command(byte[] request, byte[] reply);
}
