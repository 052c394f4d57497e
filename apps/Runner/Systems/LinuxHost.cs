using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Corcheck;

internal sealed unsafe class LinuxHost : Host
{
    private const int ThreadProcessorClock = 3;
    private const int LazyIfLoaded = 0x5;

    // The witness has it on musl alone, where a library stays mapped after its last handle is closed.
    private nint HandleCounter => WitnessExport("corcheck_count_handles");

    public override long ThreadNanoseconds()
    {
        long* time = stackalloc long[2];
        _ = clock_gettime(ThreadProcessorClock, time);
        return (time[0] * 1_000_000_000) + time[1];
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public override List<string> ThreadNames()
    {
        List<string> names = [];
        foreach (string task in Directory.GetDirectories("/proc/self/task"))
        {
            try
            {
                if (Path.GetFileName(task) != Environment.ProcessId.ToString())
                {
                    names.Add(File.ReadAllText(task + "/comm").TrimEnd('\n'));
                }
            }
            catch (IOException)
            {
                // The thread has ended since it was listed.
            }
        }

        return names;
    }

    public override nint StartThread(delegate* unmanaged<nint, nint> start, nint argument)
    {
        nint thread;
        return pthread_create(&thread, 0, start, argument) == 0 ? thread : 0;
    }

    public override int JoinThread(nint thread)
    {
        nint result;
        return pthread_join(thread, &result) == 0 ? (int)result : -1;
    }

    public override int CountMappings(string path) =>
        File.ReadAllText("/proc/self/maps").Split(" " + RealPath(path)).Length - 1;

    public override bool HasOpenFile(string path)
    {
        foreach (string entry in Directory.GetFileSystemEntries("/proc/self/fd"))
        {
            try
            {
                if (new FileInfo(entry).LinkTarget?.StartsWith(RealPath(path), StringComparison.Ordinal) == true)
                {
                    return true;
                }
            }
            catch (IOException)
            {
                // It has been closed since it was listed.
            }
        }

        return false;
    }

    public override bool HoldsLibrary(string path)
    {
        if (HandleCounter == 0)
        {
            return CountMappings(path) > 0;
        }

        fixed (byte* name = Encoding.UTF8.GetBytes(path + '\0'))
        {
            return ((delegate* unmanaged<byte*, int>)HandleCounter)(name) > 0;
        }
    }

    internal override bool FindExport(string library, string name, out nint function)
    {
        function = 0;
        nint handle = HandleCounter == 0 || HoldsLibrary(library) ? dlopen(library, LazyIfLoaded) : 0;
        if (handle != 0)
        {
            _ = NativeLibrary.TryGetExport(handle, name, out function);
            _ = dlclose(handle);
        }

        return handle != 0;
    }

    public override nint WitnessExport(string name) =>
        NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), name, out nint function) ? function : 0;

    internal override void Command(byte[] request, byte[] reply) =>
        UnixPort.Exchange(Environment.GetEnvironmentVariable("CORCHECK_PORT")!, request, reply);

    private static string RealPath(string path)
    {
        nint real = realpath(path, 0);
        string? text = Marshal.PtrToStringUTF8(real);
        NativeMemory.Free((void*)real);
        return text ?? path;
    }

    [DllImport("libdl.so.2")]
    private static extern nint dlopen(string path, int flags);

    [DllImport("libdl.so.2")]
    private static extern int dlclose(nint handle);

    [DllImport("libpthread.so.0")]
    private static extern int pthread_create(nint* thread, nint attributes, delegate* unmanaged<nint, nint> start, nint argument);

    [DllImport("libpthread.so.0")]
    private static extern int pthread_join(nint thread, nint* result);

    [DllImport("libc")]
    private static extern nint realpath(string path, nint buffer);

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, long* time);
}
