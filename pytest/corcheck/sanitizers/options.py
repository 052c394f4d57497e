"""The sanitizers' options: those that corcheck needs, added to the user's own."""

import re
from collections.abc import Mapping
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.model.sanitizer import ADDRESS, THREAD, UNDEFINED

_VARIABLES = {ADDRESS: "ASAN_OPTIONS", THREAD: "TSAN_OPTIONS", UNDEFINED: "UBSAN_OPTIONS"}
_OPTION = re.compile(r"""(\w+)=(?:"([^"]*)"|'([^']*)'|([^\s,:]*))""")
_FILES = ("suppressions", "include")

_COMMON = {
    # The form that reports.py reads.
    "stack_trace_format": "'    #%n %o %m'",
    "strip_path_prefix": "''",
    "symbolize_inline_frames": "0",
    "color": "never",
    "log_exe_name": "0",
    "print_summary": "1",
    # The runtime needs these signals and its own signal stacks. A crash is the witness's to tell.
    **{f"handle_{name}": "0" for name in ("segv", "sigbus", "sigfpe", "sigill", "abort")},
    "use_sigaltstack": "0",
    "allow_user_segv_handler": "1",
    "detect_leaks": "0",  # the runtime frees little at exit
}
_NEEDED = {
    ADDRESS: {"verify_asan_link_order": "0", "start_deactivated": "0"},
    THREAD: {"exitcode": "0", "report_bugs": "1", "die_after_fork": "0", "atexit_sleep_ms": "0"},
    UNDEFINED: {"print_stacktrace": "1"},
}
_PREFERRED: dict[str, dict[str, str]] = {
    ADDRESS: {"halt_on_error": "0", "allocator_may_return_null": "1"},
    THREAD: {"second_deadlock_stack": "1", "allocator_may_return_null": "1"},
    UNDEFINED: {},
}
# Each allocation's stack is then whole, with or without frame pointers. It triples a run's time.
THOROUGH = {ADDRESS: {"fast_unwind_on_malloc": "0", "malloc_context_size": "16"}}
# With no layer the runtime's own locks are visible, and TSan would report on them all the time.
WITHOUT_LAYER = {THREAD: {"ignore_noninstrumented_modules": "1"}}


def additions(
    kinds: tuple[str, ...],
    variables: Mapping[str, str],
    log: Path,
    preferred: Mapping[str, Mapping[str, str]],
    *,
    abort: bool,
) -> dict[str, str]:
    """By variable, what is to follow the user's options. Of two values, the later counts."""
    # ASan reads LSAN_OPTIONS, and clang's runtimes read UBSAN_OPTIONS, after their own.
    names = {kind: _VARIABLES[kind] for kind in (*kinds, UNDEFINED)} | {"leak": "LSAN_OPTIONS"}
    given = {kind: _parsed(variables.get(name, "")) for kind, name in names.items()}
    # A suppression may name a function. Otherwise we name the frames ourselves, after the run.
    needs_names = any(options.get(name) for options in given.values() for name in _FILES)
    added = {}
    for kind, name in names.items():
        usual = {**_PREFERRED.get(kind, {}), **preferred.get(kind, {})}
        options = {option: value for option, value in usual.items() if option not in given[kind]}
        options |= _COMMON | _NEEDED.get(kind, {}) | {"symbolize": str(int(needs_names))}
        options |= _absolute_files(name, given[kind]) if kind in kinds else {}
        # Each has its own, since to open a log again would empty it.
        options["log_path"] = _quoted(f"{log}-{kind}")
        if abort:
            options |= {"abort_on_error": "1", "disable_coredump": "0"}
            options |= {"halt_on_error": "1"} if kind in kinds else {}
        added[name] = ":".join(f"{option}={value}" for option, value in options.items())
    return added


def _parsed(text: str) -> dict[str, str]:
    return {name: "".join(spellings) for name, *spellings in _OPTION.findall(text)}


def _absolute_files(variable: str, given: Mapping[str, str]) -> dict[str, str]:
    """A scenario's app has a working directory of its own."""
    if not (file := given.get("suppressions")):
        return {}
    if not Path(file).is_file():
        raise SetupError(f"{variable} has suppressions={file}, and there is no such file")
    return {"suppressions": _quoted(str(Path(file).absolute()))}


def _quoted(path: str) -> str:
    for mark in "'\"":
        if mark not in path:
            return f"{mark}{path}{mark}"
    raise SetupError(f"a sanitizer's options cannot name {path}, which has both kinds of quote")
