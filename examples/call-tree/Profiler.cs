// Sets the hooks, and chooses and names the methods. COM methods are called by their places in
// corprof.idl and cor.h.
using System.Runtime.InteropServices;

namespace CallTree;

internal static unsafe class Profiler
{
    private const uint MonitorExceptions = 0x40, MonitorEnterLeave = 0x1000, DisableInlining = 0x200000, ImplAsync = 0x2000;
    private const int Failure = unchecked((int)0x80004005), Room = 256;

    private static nint info;
    private static int mappersRunning, shutDown;

    private record struct Hooks(nint Enter, nint Leave, nint Tailcall);

    [DllImport("corcheck_hooks")]
    private static extern int corcheck_hooks_register(
        delegate* unmanaged<nuint, void> enter,
        delegate* unmanaged<nuint, void> leave,
        delegate* unmanaged<nuint, void> tailcall,
        Hooks* hooks);

    [UnmanagedCallersOnly]
    public static int Initialize(nint self, nint runtime)
    {
        Hooks hooks;
        if (corcheck_hooks_register(&Tree.Enter, &Tree.Leave, &Tree.Leave, &hooks) != 0)
        {
            return Failure;
        }

        info = Com.Query(runtime, new Guid("B555ED4F-452A-4E54-8B39-B5360BAD32A0")); // ICorProfilerInfo3
        if (info == 0)
        {
            return Failure;
        }

        Tree.FollowThisThread();
        var setEventMask = (delegate* unmanaged<nint, uint, int>)Com.Method(info, 16);
        var setMapper2 = (delegate* unmanaged<nint, delegate* unmanaged<nuint, nint, int*, nuint>, nint, int>)Com.Method(info, 59);
        var setHooks3 = (delegate* unmanaged<nint, nint, nint, nint, int>)Com.Method(info, 61);
        if (setEventMask(info, MonitorExceptions | MonitorEnterLeave | DisableInlining) >= 0
            && setMapper2(info, &Map, 0) >= 0
            && setHooks3(info, hooks.Enter, hooks.Leave, hooks.Tailcall) >= 0)
        {
            return 0;
        }

        Com.Release(info);
        return Failure;
    }

    // Other threads run on, and must stop calling the runtime.
    [UnmanagedCallersOnly]
    public static int Shutdown(nint self)
    {
        Interlocked.Exchange(ref shutDown, 1);
        SpinWait.SpinUntil(() => Volatile.Read(ref mappersRunning) == 0, 2000);
        return 0;
    }

    // Runs when a method is compiled. Names are looked up here, since a hook may not call the runtime.
    [UnmanagedCallersOnly]
    private static nuint Map(nuint function, nint context, int* hook)
    {
        int errno = Marshal.GetLastSystemError();
        Interlocked.Increment(ref mappersRunning);
        Function? chosen = Volatile.Read(ref shutDown) == 0 ? Choose(function) : null;
        Interlocked.Decrement(ref mappersRunning);
        if (chosen is not null)
        {
            Tree.Functions[function] = chosen.Value;
        }

        *hook = chosen is null ? 0 : 1;
        Marshal.SetLastSystemError(errno);
        return function;
    }

    private static Function? Choose(nuint function)
    {
        var getFunctionInfo = (delegate* unmanaged<nint, nuint, nuint*, nuint*, uint*, int>)Com.Method(info, 15);
        var getModuleMetaData = (delegate* unmanaged<nint, nuint, uint, Guid*, nint*, int>)Com.Method(info, 21);
        var import = new Guid("7DAC8207-D3AE-4C75-9B67-92801A497D44"); // IMetaDataImport
        nuint classId, module;
        uint token, owner, length, implFlags = 0;
        nint metadata = 0;
        if (getFunctionInfo(info, function, &classId, &module, &token) < 0
            || getModuleMetaData(info, module, 0, &import, &metadata) < 0
            || metadata == 0)
        {
            return null;
        }

        var getScopeProps = (delegate* unmanaged<nint, char*, uint, uint*, nint, int>)Com.Method(metadata, 10);
        var getTypeDefProps = (delegate* unmanaged<nint, uint, char*, uint, uint*, nint, nint, int>)Com.Method(metadata, 12);
        var getMethodProps = (delegate* unmanaged<nint, uint, uint*, char*, uint, uint*, nint, nint, nint, nint, uint*, int>)Com.Method(metadata, 30);
        char* file = stackalloc char[Room + 1], type = stackalloc char[Room + 1], method = stackalloc char[Room + 1];
        bool known = getScopeProps(metadata, file, Room, &length, 0) >= 0
            && getMethodProps(metadata, token, &owner, method, Room, &length, 0, 0, 0, 0, &implFlags) >= 0
            && getTypeDefProps(metadata, owner, type, Room, &length, 0, 0) >= 0;
        Com.Release(metadata);
        if (!known)
        {
            return null;
        }

        bool isAsync = (implFlags & ImplAsync) != 0;
        if (Text(file).Split('.')[0] is not ("System" or "Microsoft"))
        {
            return new Function($"{Text(type)}::{Text(method)}", isAsync);
        }

        // A frame that suspends gets no hook. The next leave below it is a thunk's or the dispatcher's.
        return Text(method) == "DispatchContinuations" ? new Function("(resuming)", false)
            : isAsync ? new Function(null, true)
            : null;
    }

    private static string Text(char* name) => string.Concat(new string(name).Select(c => char.IsControl(c) ? '?' : c));
}
