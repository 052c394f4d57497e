using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Corcheck;

internal sealed unsafe class WindowsHost : Host
{
    private const uint AllThreads = 4;
    private const uint QueryThread = 0x800;
    private const uint PrivateMemory = 0x20000;
    private const uint ReadAndWrite = 0xC0000000;
    private const uint OpenExisting = 3;
    private const int LongestPath = 32_768;
    private const int MillisecondsForRuntime = 10_000;
    private const nint OwnProcess = -1;
    private const nint OwnThread = -2;

    [StructLayout(LayoutKind.Sequential, Size = 28)]
    private record struct ThreadEntry(int Size, int Usage, int Thread, int Process);

    private record struct Region(nint Start, nint Allocation, ulong FirstProtection, nint Size, uint State, uint Protection, uint Kind);

    /// <summary>Lets the assembly's imports from "libc" name what standard C has, such as qsort.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void LendLibc(Assembly assembly) =>
        NativeLibrary.SetDllImportResolver(assembly, (name, _, _) => name == "libc" ? NativeLibrary.Load("ucrtbase.dll") : 0);

    public override long ThreadNanoseconds()
    {
        long born, ended, system, user;
        _ = GetThreadTimes(OwnThread, &born, &ended, &system, &user);
        return (system + user) * TimeSpan.NanosecondsPerTick;
    }

    // Windows lists a process's threads in the order of their birth.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override List<string> ThreadNames()
    {
        List<string> names = [];
        nint snapshot = CreateToolhelp32Snapshot(AllThreads, 0);
        var entry = new ThreadEntry { Size = sizeof(ThreadEntry) };
        int seen = 0;
        for (int more = Thread32First(snapshot, &entry); more != 0; more = Thread32Next(snapshot, &entry))
        {
            nint thread = entry.Process == Environment.ProcessId && seen++ > 0 ? OpenThread(QueryThread, 0, entry.Thread) : 0;
            if (thread == 0)
            {
                continue;
            }

            char* name;
            if (GetThreadDescription(thread, &name) >= 0)
            {
                names.Add(new string(name));
                _ = LocalFree(name);
            }

            _ = CloseHandle(thread);
        }

        _ = CloseHandle(snapshot);
        return names;
    }

    public override nint StartThread(delegate* unmanaged<nint, nint> start, nint argument) =>
        CreateThread(0, 0, start, argument, 0, 0);

    public override int JoinThread(nint thread)
    {
        int result = -1;
        _ = WaitForSingleObject(thread, Timeout.Infinite);
        _ = GetExitCodeThread(thread, &result);
        _ = CloseHandle(thread);
        return result;
    }

    // Windows names a mapped file by its device, and not by its drive.
    public override int CountMappings(string path)
    {
        string wanted = Path.GetFullPath(path)["C:".Length..];
        char* name = stackalloc char[LongestPath];
        int count = 0;
        Region region;
        for (nint at = 0; VirtualQuery(at, &region, sizeof(Region)) != 0; at += region.Size)
        {
            bool isView = region.Start == region.Allocation && region.Kind is not (0 or PrivateMemory);
            int length = isView ? K32GetMappedFileNameW(OwnProcess, at, name, LongestPath) : 0;
            count += new ReadOnlySpan<char>(name, length).Contains(wanted, StringComparison.OrdinalIgnoreCase) ? 1 : 0;
        }

        return count;
    }

    // A file that is open cannot be opened again with no sharing.
    public override bool HasOpenFile(string path)
    {
        foreach (string file in Directory.GetFiles(Path.GetDirectoryName(path)!, Path.GetFileName(path) + "*"))
        {
            using SafeFileHandle alone = OpenAlone(file);
            if (alone.IsInvalid)
            {
                return true;
            }
        }

        return false;
    }

    public override bool HoldsLibrary(string path) => GetModuleHandleW(Path.GetFullPath(path)) != 0;

    internal override bool FindExport(string library, string name, out nint function)
    {
        nint module = GetModuleHandleW(Path.GetFullPath(library));
        function = Export(module, name);
        return module != 0;
    }

    public override nint WitnessExport(string name) => Export(GetModuleHandleW("corcheck_witness.dll"), name);

    internal override void Command(byte[] request, byte[] reply)
    {
        using var pipe = new FileStream(Connect(), FileAccess.ReadWrite, bufferSize: 0);
        pipe.Write(request);
        pipe.ReadExactly(reply);
    }

    // The runtime makes the pipe again for each client, so for a moment it may be busy or missing.
    private static SafeFileHandle Connect()
    {
        string name = @"\\.\pipe\dotnet-diagnostic-" + Environment.ProcessId.ToString();
        for (long end = Environment.TickCount64 + MillisecondsForRuntime; Environment.TickCount64 < end; Thread.Sleep(1))
        {
            if (OpenAlone(name) is { IsInvalid: false } pipe)
            {
                return pipe;
            }
        }

        throw new IOException("the runtime never opened its diagnostics port; are diagnostics off?");
    }

    private static SafeFileHandle OpenAlone(string path) =>
        new(CreateFileW(path, ReadAndWrite, 0, 0, OpenExisting, 0, 0), ownsHandle: true);

    private static nint Export(nint module, string name) =>
        module != 0 && NativeLibrary.TryGetExport(module, name, out nint function) ? function : 0;

    [DllImport("kernel32")]
    private static extern int GetThreadTimes(nint thread, long* born, long* ended, long* system, long* user);

    [DllImport("kernel32")]
    private static extern nint CreateToolhelp32Snapshot(uint kinds, int process);

    [DllImport("kernel32")]
    private static extern int Thread32First(nint snapshot, ThreadEntry* entry);

    [DllImport("kernel32")]
    private static extern int Thread32Next(nint snapshot, ThreadEntry* entry);

    [DllImport("kernel32")]
    private static extern nint OpenThread(uint access, int inherits, int thread);

    [DllImport("kernelbase")]
    private static extern int GetThreadDescription(nint thread, char** name);

    [DllImport("kernel32")]
    private static extern nint LocalFree(void* memory);

    [DllImport("kernel32")]
    private static extern int CloseHandle(nint handle);

    [DllImport("kernel32")]
    private static extern nint CreateThread(
        nint attributes, nint stack, delegate* unmanaged<nint, nint> start, nint argument, uint flags, nint id);

    [DllImport("kernel32")]
    private static extern uint WaitForSingleObject(nint handle, int milliseconds);

    [DllImport("kernel32")]
    private static extern int GetExitCodeThread(nint thread, int* result);

    [DllImport("kernel32")]
    private static extern nint VirtualQuery(nint address, Region* region, nint size);

    [DllImport("kernel32")]
    private static extern int K32GetMappedFileNameW(nint process, nint address, char* name, int room);

    [DllImport("kernel32", CharSet = CharSet.Unicode)]
    private static extern nint GetModuleHandleW(string name);

    [DllImport("kernel32", CharSet = CharSet.Unicode)]
    private static extern nint CreateFileW(
        string path, uint access, uint sharing, nint attributes, uint disposition, uint flags, nint template);
}
