// For pytest/tests/data/windows_memory/legal.c.
using System.Runtime.InteropServices;

namespace Harness;

/// <summary>Frees blocks of the profiler's, and has it free the app's.</summary>
public static unsafe class WindowsBlocks
{
    public static void Run()
    {
        nint library = NativeLibrary.Load(Attachment.Library!);
        var take = (delegate* unmanaged<nint>)NativeLibrary.GetExport(library, "give_block");
        var give = (delegate* unmanaged<nint, int>)NativeLibrary.GetExport(library, "take_block");
        var heap = (delegate* unmanaged<nint>)NativeLibrary.GetExport(NativeLibrary.Load("kernel32"), "GetProcessHeap");
        var free = (delegate* unmanaged<nint, uint, nint, byte>)NativeLibrary.GetExport(NativeLibrary.Load("ntdll"), "RtlFreeHeap");

        Marshal.FreeHGlobal(Marshal.ReAllocHGlobal(take(), 100));
        Marshal.FreeCoTaskMem(Marshal.ReAllocCoTaskMem(take(), 100));
        NativeMemory.Free(NativeMemory.Realloc((void*)take(), 100));
        Expect.Equal(1, (int)free(heap(), 0, take()));
        Expect.Equal(1, give(Marshal.AllocCoTaskMem(16)));
    }
}
