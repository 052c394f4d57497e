// Attaches the profiler under test to this process, and has it detach, at the points that a scenario
// chooses. With no profiler to attach, both do nothing and return false.
using System.Globalization;
using System.Text;

namespace Corcheck;

public static unsafe class Attachment
{
    private const int AlreadyActive = unchecked((int)0x8013136A);
    private const int PollMilliseconds = 10;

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

        var clsid = Guid.Parse(Setting("CORCHECK_ATTACH_CLSID")!);
        int result = 0;
        try
        {
            if (DetachFile is string file && File.Exists(file))
            {
                File.Delete(file);
            }

            byte[] data = Setting("CORCHECK_ATTACH_DATA_FILE") is string path
                ? File.ReadAllBytes(path)
                : Encoding.UTF8.GetBytes(Setting("CORCHECK_ATTACH_DATA") ?? "");

            // The runtime frees the profiler's slot a moment after it has closed the library.
            Await(() => (result = DiagnosticsPort.AttachProfiler(clsid, library, data))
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
                return gone = !Host.Current.HoldsLibrary(library);
            }

            string[] lines = File.Exists(news) ? ReadNews(news) : [];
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

    /// <summary>Makes an empty file, which on Windows too a profiler may open or remove as soon as it is there.</summary>
    public static void MakeFile(string path) =>
        File.OpenHandle(path, FileMode.Create, FileAccess.Write, FileShare.ReadWrite | FileShare.Delete).Dispose();

    // Windows refuses a reader that does not let the layer write meanwhile.
    private static string[] ReadNews(string path)
    {
        using var reader = new StreamReader(new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite));
        return reader.ReadToEnd().Split('\n');
    }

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
            MakeFile(file);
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
        if (!Host.Current.FindExport(library, name, out nint function))
        {
            return true; // it has gone already
        }

        if (function == 0)
        {
            Result.Write($"unready the profiler does not export {name}, which is to detach it");
        }
        else if (Host.Current.StartThread((delegate* unmanaged<nint, nint>)function, 0) is not 0 and nint thread)
        {
            _ = Host.Current.JoinThread(thread);
        }

        return function != 0;
    }

    private static string? Setting(string name) =>
        Environment.GetEnvironmentVariable(name) is { Length: > 0 } value ? value : null;
}
