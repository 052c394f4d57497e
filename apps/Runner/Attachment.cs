// Attaches the profiler under test to this process, and has it detach, at the points that a scenario
// chooses. With no profiler to attach, both do nothing and return false.
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Corcheck;

public static unsafe class Attachment
{
    private const int AlreadyActive = unchecked((int)0x8013136A);
    private const int PollMilliseconds = 10;
    private const int LazyIfLoaded = 0x5;

    private static int detaches;
    private static bool isAttached;
    private static bool hasStayed;
    private static bool wasRefused;

    /// <summary>The profiler's own library, whether or not it is under the layer.</summary>
    public static string? Library =>
        Setting("CORCHECK_SUBJECT") ?? Setting("CORCHECK_ATTACH") ?? Activation.Library;

    /// <summary>Whether the profiler is corcheck's reference, which promises more than the API demands.</summary>
    public static bool IsReference => Setting("CORCHECK_DETACH_LEAVES_NOTHING") is not null;

    private static string? DetachFile =>
        Setting("CORCHECK_DETACH") is string way && way.StartsWith("file:", StringComparison.Ordinal)
            ? way["file:".Length..].Replace("${pid}", ProcessId)
            : null;

    private static string ProcessId => Environment.ProcessId.ToString(CultureInfo.InvariantCulture);

    /// <summary>Returns once the profiler has caught up and is ready.</summary>
    public static bool Attach()
    {
        if (Setting("CORCHECK_ATTACH") is not string library || isAttached)
        {
            return isAttached;
        }

        if (DetachFile is string file)
        {
            _ = unlink(file);
        }

        var clsid = Guid.Parse(Setting("CORCHECK_ATTACH_CLSID")!);
        int result = 0;
        try
        {
            byte[] data = Setting("CORCHECK_ATTACH_DATA_FILE") is string path
                ? File.ReadAllBytes(path)
                : Encoding.UTF8.GetBytes(Setting("CORCHECK_ATTACH_DATA") ?? "");

            // The runtime frees the profiler's slot a moment after it has closed the library.
            Await(() => (result = DiagnosticsPort.AttachProfiler(Setting("CORCHECK_PORT")!, clsid, library, data))
                != AlreadyActive || detaches == 0);
        }
        catch (Exception problem) when (problem is IOException or UnauthorizedAccessException)
        {
            Result.Write("unready cannot attach: " + problem.Message);
            return false;
        }

        wasRefused = result < 0;
        if (wasRefused)
        {
            Result.Write("unattached " + result.ToString("x8", CultureInfo.InvariantCulture));
            return false;
        }

        isAttached = true;
        if (Readiness.AwaitProfiler() is string missed)
        {
            Result.Write("unready " + missed);
            return false;
        }

        return true;
    }

    /// <summary>Asks in the way that the profiler's vendor has named, and returns once it has gone.</summary>
    public static bool Detach()
    {
        if (Setting("CORCHECK_DETACH") is not string way || hasStayed || Library is not string library)
        {
            return false;
        }

        // The layer has no detach to tell of, so the wait for its news would last the whole time limit.
        if (wasRefused && Setting("CORCHECK_LAYER_NEWS") is not null)
        {
            return false;
        }

        bool asked = true;
        if (DetachFile is string file)
        {
            asked = Create(file);
        }
        else if (way.StartsWith("call:", StringComparison.Ordinal))
        {
            asked = Call(library, way["call:".Length..]);
        }

        if (!asked)
        {
            return false;
        }

        bool gone = false;
        string? news = Setting("CORCHECK_LAYER_NEWS") is string start ? start + ProcessId : null;
        bool answered = Await(() =>
        {
            if (news is null)
            {
                return gone = !IsOpen(library);
            }

            string[] lines = File.Exists(news) ? File.ReadAllLines(news) : [];
            gone = Array.FindAll(lines, line => line == "unloaded").Length > detaches;
            return gone || Array.IndexOf(lines, "refused") >= 0;
        });
        hasStayed = !answered;
        if (hasStayed)
        {
            Result.Write(FormattableString.Invariant($"undetached the profiler did not detach within {Patience} s"));
        }

        detaches += gone ? 1 : 0;
        isAttached &= !gone;
        return gone;
    }

    /// <summary>False on musl, where a library stays mapped after its last handle is closed.</summary>
    private static bool LibrariesUnload => HandleCounter == 0;

    /// <summary>Whether anything still holds the library.</summary>
    public static bool IsOpen(string library)
    {
        if (LibrariesUnload)
        {
            return IsMapped(library);
        }

        fixed (byte* path = Encoding.UTF8.GetBytes(library + '\0'))
        {
            return ((delegate* unmanaged<byte*, int>)HandleCounter)(path) > 0;
        }
    }

    /// <summary>Whether any file whose path starts so is mapped.</summary>
    public static bool IsMapped(string path) =>
        File.ReadAllText("/proc/self/maps").Contains(" " + RealPath(path), StringComparison.Ordinal);

    // The witness has it on musl alone.
    private static nint HandleCounter =>
        NativeLibrary.TryGetExport(NativeLibrary.GetMainProgramHandle(), "corcheck_count_handles", out nint function) ? function : 0;

    private static double Patience =>
        double.Parse(Setting("CORCHECK_DETACH_TIMEOUT") ?? "0", CultureInfo.InvariantCulture);

    private static bool Await(Func<bool> condition)
    {
        for (long start = Environment.TickCount64; !condition(); Thread.Sleep(PollMilliseconds))
        {
            if (Environment.TickCount64 - start >= Patience * 1000)
            {
                return false;
            }
        }

        return true;
    }

    private static bool Create(string file)
    {
        try
        {
            File.WriteAllBytes(file, []);
            return true;
        }
        catch (Exception problem) when (problem is IOException or UnauthorizedAccessException)
        {
            Result.Write("unready cannot ask for a detach: " + problem.Message);
            return false;
        }
    }

    // On a thread that the runtime does not know, as a profiler's own would be: there it may call anything.
    private static bool Call(string library, string name)
    {
        nint handle = LibrariesUnload || IsOpen(library) ? dlopen(library, LazyIfLoaded) : 0;
        if (handle == 0)
        {
            return true; // it has gone already
        }

        // Closed first, so that nothing of ours can keep the library in the process.
        bool found = NativeLibrary.TryGetExport(handle, name, out nint function);
        _ = dlclose(handle);
        nint thread;
        if (!found)
        {
            Result.Write($"unready the profiler does not export {name}, which is to detach it");
        }
        else if (pthread_create(&thread, 0, function, 0) == 0)
        {
            _ = pthread_join(thread, 0);
        }

        return found;
    }

    private static string RealPath(string path)
    {
        nint real = realpath(path, 0);
        string? text = Marshal.PtrToStringUTF8(real);
        NativeMemory.Free((void*)real);
        return text ?? path;
    }

    private static string? Setting(string name) =>
        Environment.GetEnvironmentVariable(name) is { Length: > 0 } value ? value : null;

    [DllImport("libdl.so.2")]
    private static extern nint dlopen(string path, int flags);

    [DllImport("libdl.so.2")]
    private static extern int dlclose(nint handle);

    [DllImport("libpthread.so.0")]
    private static extern int pthread_create(nint* thread, nint attributes, nint start, nint argument);

    [DllImport("libpthread.so.0")]
    private static extern int pthread_join(nint thread, nint result);

    [DllImport("libc")]
    private static extern int unlink(string path);

    [DllImport("libc")]
    private static extern nint realpath(string path, nint buffer);
}
