// For profiler/tests/subjects/hoarder.c.
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Harness;

/// <summary>Hands a descriptor to the profiler, and takes one from it.</summary>
public static unsafe class Descriptors
{
    public static void Run() => Exchange(bothClose: false);

    internal static void Exchange(bool bothClose)
    {
        nint library = NativeLibrary.Load(Attachment.Library!);
        var open = (delegate* unmanaged<int>)NativeLibrary.GetExport(library, "hoarder_open");
        var close = (delegate* unmanaged<int, int>)NativeLibrary.GetExport(library, "hoarder_close");

        int taken = open();
        new SafeFileHandle(taken, ownsHandle: true).Dispose();
        if (bothClose)
        {
            _ = close(taken);
        }

        SafeFileHandle given = File.OpenHandle(OperatingSystem.IsWindows() ? "NUL" : "/dev/null");
        int closed = close((int)given.DangerousGetHandle());
        if (!bothClose)
        {
            given.SetHandleAsInvalid();
        }

        given.Dispose();
        Expect.Equal(1, closed);
    }
}

public static class SharedDescriptors
{
    public static void Run() => Descriptors.Exchange(bothClose: true);
}

/// <summary>As a user's app might, with no word to the layer.</summary>
public static class ManyThreads
{
    public static void Run()
    {
        int ran = 0;
        for (int i = 0; i < 1700; i++)
        {
            var thread = new Thread(() => ran++);
            thread.Start();
            thread.Join();
        }

        Expect.Equal(1700, ran);
    }
}
