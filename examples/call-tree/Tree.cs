// Prints the main thread's calls to stderr as an indented tree. A runtime-async method shows
// twice if ordinary code calls it, as its thunk and its body, and again under "(resuming)".
//
// This is managed code in a runtime of its own, so an exception must never leave these methods.
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text;

namespace CallTree;

// One with no name is followed, but not printed.
internal readonly record struct Function(string? Name, bool IsAsync);

internal static unsafe class Tree
{
    private const int DeepestIndent = 100, StdErrorHandle = -12;

    // By FunctionID. An entry is replaced when its ID is reused, since the mapper then runs again.
    public static readonly ConcurrentDictionary<nuint, Function> Functions = new();

    // Null on every thread but the main one.
    [ThreadStatic]
    private static Stack<(nuint Function, int Depth)>? frames;

    // A finally block may throw and catch while its own frame is being unwound.
    private static readonly Stack<nuint> Unwinding = new();

    public static void FollowThisThread() => frames = new();

    [UnmanagedCallersOnly]
    public static void Enter(nuint function)
    {
        if (frames is not null)
        {
            int depth = frames.TryPeek(out var caller) ? caller.Depth : 0;
            if (Functions[function].Name is string name)
            {
                Print(new string(' ', 2 * Math.Min(depth++, DeepestIndent)) + name + "\n");
            }

            frames.Push((function, depth));
        }
    }

    // Also the tailcall hook: the callee takes its caller's place. Frames above this one have suspended.
    [UnmanagedCallersOnly]
    public static void Leave(nuint function)
    {
        while (frames is not null && frames.TryPop(out var ended) && ended.Function != function)
        {
        }

        // A thunk catches its body's exception with no ExceptionCatcherEnter.
        if (frames is not null && Unwinding.TryPeek(out nuint catcher) && catcher == function && Functions[function].IsAsync)
        {
            Unwinding.Pop();
        }
    }

    // A frame that an exception ends gets no leave hook.
    [UnmanagedCallersOnly]
    public static int ExceptionUnwindFunctionEnter(nint self, nuint function)
    {
        if (frames is not null)
        {
            Unwinding.Push(function);
        }

        return 0;
    }

    [UnmanagedCallersOnly]
    public static int ExceptionUnwindFunctionLeave(nint self)
    {
        if (frames is not null && Unwinding.TryPop(out nuint function) && frames.TryPeek(out var top) && top.Function == function)
        {
            frames.Pop();
        }

        return 0;
    }

    // The catching frame's unwind begins, and never ends.
    [UnmanagedCallersOnly]
    public static int ExceptionCatcherEnter(nint self, nuint function, nuint exception)
    {
        if (frames is not null)
        {
            Unwinding.TryPop(out _);
        }

        return 0;
    }

    // Not through Console, which would take over the app's signals and terminal.
    private static void Print(string line)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(line);
        fixed (byte* start = bytes)
        {
            if (OperatingSystem.IsWindows())
            {
                int written;
                WriteFile(GetStdHandle(StdErrorHandle), start, bytes.Length, &written, 0);
            }
            else
            {
                write(2, start, bytes.Length);
            }
        }
    }

    [DllImport("libc")]
    private static extern nint write(int file, byte* bytes, nint count);

    [DllImport("kernel32")]
    private static extern nint GetStdHandle(int which);

    [DllImport("kernel32")]
    private static extern int WriteFile(nint file, byte* bytes, int count, int* written, nint overlapped);
}
