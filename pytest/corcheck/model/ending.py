"""How one process ended, as far as anything saw it."""

from dataclasses import dataclass

from corcheck.model.finding import Frame


@dataclass(frozen=True)
class Sent:
    """A signal from corcheck, or from another process of the command."""

    pid: int  # the receiver's
    number: int
    at_ns: int  # on the monotonic clock


@dataclass(frozen=True)
class Reaped:
    """What a parent learned when it waited for a child."""

    pid: int
    status: int  # negative for a signal
    at_ns: int
    peak_bytes: int = 0
    cpu_seconds: float = 0.0  # with those of the children that it waited for


@dataclass(frozen=True)
class Place:
    """Where the thread was that ended its process."""

    during: str = ""  # the callback, hook or step of a load
    thread: int = 0  # its number in the layer's trace
    stack: tuple[Frame, ...] = ()  # the profiler's frames, and then the managed ones
    in_profiler: bool = True  # otherwise STACK has whatever native frames there were
    inner: tuple[Frame, ...] = ()  # above the profiler's: in the C library or the runtime
    inner_is_support: bool = True  # INNER is all in the libraries of abort and std::terminate
    outer: tuple[Frame, ...] = ()  # the profiler's further frames, beyond the runtime or a signal
    overflowed: bool = False
    stack_bytes: int = 0  # the size of the stack that overflowed, on musl
    last_words: str = ""  # the C library's, as it aborted
    after_shutdown: bool = False
    caught: int = 0  # the signal of this crash, if a handler then ended the process another way

    # On Windows.
    exception: int = 0  # the code of the one that began it
    detail: int = 0  # the address of a bad access, or the reason for a __fastfail
    swallowed: bool = False  # by the loader, as it left a DllMain


@dataclass(frozen=True)
class Lock:
    address: int
    stack: tuple[Frame, ...]  # where the thread asked for it


@dataclass(frozen=True)
class Thread:
    """One that was in the subject when its process was found hung."""

    os_id: int
    name: str  # the system's
    number: int  # in the layer's trace; 0 if it has none
    during: str
    stack: tuple[Frame, ...]
    holds: tuple[Lock, ...] = ()
    awaits: Lock | None = None
    is_locking: bool = False  # its frames show it waiting for a lock that the profiler asked for


@dataclass(frozen=True)
class Ending:
    status: int | None = None  # negative for a signal; None if nothing saw it, or it still runs
    at_ns: int = 0  # when it was last told to stop, or else when it began to end; 0 if unknown
    place: Place | None = None  # of its fatal signal, or of the profiler's call of exit
    stopped_by: int | None = None  # the signal with which something ended it on purpose
    from_outside: bool = False  # it died of a request to stop, and the sender is unknown
    overdue: bool = False  # corcheck killed it, since it had had its time
    hang_proof: str = ""  # why that was before the time limit
    called_exit: bool = False
    was_watched: bool = False  # a crash would have been noted
    threads: tuple[Thread, ...] = ()
    injected: tuple[Frame, ...] = ()  # the last call that an injection struck

    # What the status means on this system.
    aborted: bool = False
    loader_failed: bool = False


@dataclass(frozen=True)
class Stop:
    """How corcheck stops a user's command."""

    after: float | None = None  # seconds until SIGTERM; None to wait for the command's own end
    grace: float = 10.0  # seconds from a stop signal until SIGKILL
