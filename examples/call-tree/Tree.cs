// Prints the main thread's calls to stderr as an indented tree.
//
// This is managed code in a runtime of its own, so an exception must never leave these methods.
using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using System.Text;

namespace CallTree;

internal static unsafe class Tree
{
    private const int DeepestIndent = 100;

    // By FunctionID. A name is replaced when its ID is reused, since the mapper then runs again.
    public static readonly ConcurrentDictionary<nuint, string> Names = new();

    // Null on every thread but the main one.
    [ThreadStatic]
    private static Stack<nuint>? frames;

    // A finally block may throw and catch while its own frame is being unwound.
    private static readonly Stack<nuint> Unwinding = new();

    public static void FollowThisThread() => frames = new();

    [UnmanagedCallersOnly]
    public static void Enter(nuint function)
    {
        if (frames is not null)
        {
            Print(new string(' ', 2 * Math.Min(frames.Count, DeepestIndent)) + Names[function] + "\n");
            frames.Push(function);
        }
    }

    // Also the tailcall hook: the callee takes its caller's place.
    [UnmanagedCallersOnly]
    public static void Leave(nuint function)
    {
        while (frames is not null && frames.TryPop(out nuint ended) && ended != function)
        {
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
        if (frames is not null && Unwinding.TryPop(out nuint function) && frames.TryPeek(out nuint top) && top == function)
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
            write(2, start, bytes.Length);
        }
    }

    [DllImport("libc")]
    private static extern nint write(int file, byte* bytes, nint count);
}
