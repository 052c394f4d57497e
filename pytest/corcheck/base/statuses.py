"""Exit statuses, of which a negative one says that the process died and did not exit.

On Linux that is a signal's number. A Windows process has only a code of 32 bits, which cannot tell
a crash from an exit. So the witness adds CRASHED to a crash's code, and reports take it off again.
"""

import signal

CRASHED = 1 << 32

ACCESS_VIOLATION = 0xC0000005
CONTROL_C_EXIT = 0xC000013A
FAST_FAIL = 0xC0000409

_ABORT = 3
_NAMES = {
    0x20474343: "MinGW C++ exception",
    0x80000002: "misaligned data",
    0x80000003: "breakpoint",
    0x80000100: "function that Wine lacks",
    0x80008083: "no hostfxr",
    0x80008096: "missing .NET framework",
    0x80131506: "fatal error of the runtime",
    0x80131623: "Environment.FailFast",
    ACCESS_VIOLATION: "access violation",
    0xC0000006: "page that could not be read",
    0xC0000008: "invalid handle",
    0xC0000017: "out of memory",
    0xC000001D: "illegal instruction",
    0xC0000025: "exception that cannot be continued",
    0xC0000028: "bad stack",
    0xC000007B: "invalid image",
    0xC0000094: "division by zero",
    0xC0000095: "integer overflow",
    0xC0000096: "privileged instruction",
    0xC00000FD: "stack overflow",
    0xC0000135: "missing DLL",
    0xC0000139: "missing function",
    CONTROL_C_EXIT: "Ctrl-C",
    0xC0000142: "failed DllMain",
    0xC0000374: "heap corruption",
    FAST_FAIL: "__fastfail",
    0xC0000417: "invalid parameter",
    0xC0000420: "failed assertion",
    0xC0000602: "fail-fast exception",
    0xE0434352: "managed exception",
    0xE06D7363: "MSVC C++ exception",
}


def crashed(code: int) -> int:
    """The status of a Windows process that died with this exit code."""
    return -(CRASHED + code)


def is_exception_code(code: int) -> bool:
    """Process.Kill gives 0xFFFFFFFF, which is none."""
    return 0x80000000 <= code < 0xF0000000


def reported(status: int | None) -> int | None:
    """As a parent would see it: negative for a signal, and Windows' code unsigned."""
    return -status - CRASHED if status is not None and status <= -CRASHED else status


def is_abort(status: int | None) -> bool:
    return status in (-signal.SIGABRT, crashed(_ABORT))


def describe_code(code: int) -> str:
    """Of an exception or a crash on Windows."""
    return f"0x{code:08X} ({_NAMES[code]})" if code in _NAMES else f"0x{code:08X}"


def describe_exit(status: int) -> str:
    if status == crashed(_ABORT):
        return f"abort (status {_ABORT})"
    if status <= -CRASHED:
        return describe_code(-status - CRASHED)
    if status >= 0x80000000:
        return f"status {status}, {describe_code(status)}"
    if status >= 0:
        return f"status {status}"
    try:
        return signal.Signals(-status).name
    except ValueError:
        return f"signal {-status}"


def describe_ending(status: int | None) -> str:
    """What a process did. None stands for one that was killed at its time limit."""
    return "ran out of time" if status is None else f"ended with {describe_exit(status)}"
