"""A cell is one runtime on one platform in one mode."""

from dataclasses import dataclass

MACHINES = {"x64": "x86_64", "arm64": "aarch64"}  # by the names that .NET gives them
ARCHES = tuple(MACHINES)
LINUX, MUSL, WINDOWS = "linux", "linux-musl", "windows"


@dataclass(frozen=True)
class Platform:
    """Where an app runs. Each has its own runtime packs, and its own build of every library."""

    os: str
    arch: str

    @property
    def rid(self) -> str:
        """As the names of .NET's packages have it."""
        return f"{'win' if self.os == WINDOWS else self.os}-{self.arch}"

    @property
    def logs_loads(self) -> bool:
        """Its loader can keep a log, which proves that a library was loaded."""
        return self.os == LINUX

    @property
    def unloads_libraries(self) -> bool:
        return self.os != MUSL

    @property
    def preloads(self) -> bool:
        """Its loader can put a library of ours into every process, ahead of the program's own."""
        return self.os != WINDOWS

    @property
    def has_named_pipes(self) -> bool:
        """Its runtime's diagnostics ports are named pipes, and not Unix sockets."""
        return self.os == WINDOWS

    @property
    def opens_misfits(self) -> bool:
        """Its loader, musl's or Wine's, opens some libraries that do not suit the platform."""
        return self.os != LINUX

    @property
    def has_registry(self) -> bool:
        """Where the runtime finds a profiler that no path variable names."""
        return self.os == WINDOWS

    def library_file(self, stem: str) -> str:
        return f"{stem}.dll" if self.os == WINDOWS else f"lib{stem}.so"

    def program_file(self, stem: str) -> str:
        return f"{stem}.exe" if self.os == WINDOWS else stem

    def __str__(self) -> str:
        """Such as arm64, musl-x64 or windows-x64: Linux goes without saying."""
        return f"{self.os}-{self.arch}".removeprefix(f"{LINUX}-")


LINUX_X64 = Platform(LINUX, "x64")
LINUX_ARM64 = Platform(LINUX, "arm64")
MUSL_X64 = Platform(MUSL, "x64")
WINDOWS_X64 = Platform(WINDOWS, "x64")
PLATFORMS = (LINUX_X64, LINUX_ARM64, MUSL_X64, WINDOWS_X64)  # the plainest first
SYSTEMS = tuple(dict.fromkeys(each.os for each in PLATFORMS))


@dataclass(frozen=True)
class Cell:
    """A user's command chooses its own runtime, so there only the first two are known."""

    platform: Platform | None = None
    runtime: int | None = None  # the major version
    version: str | None = None
    mode: str | None = None
    label: str | None = None  # such as net8-arm64-server-gc
    arguments: tuple[str, ...] = ()  # the options that select it alone
    among_others: bool = False  # the run has several

    @property
    def name(self) -> str:
        """The label, or for a user's command as much of one as is known."""
        known = (self.runtime and f"net{self.runtime}", self.platform)
        return self.label or "-".join(str(each) for each in known if each)

    @property
    def os(self) -> str | None:
        return self.platform.os if self.platform else None

    @property
    def arch(self) -> str | None:
        return self.platform.arch if self.platform else None
