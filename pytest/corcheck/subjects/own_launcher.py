"""Runs a profiler's own launcher beside corcheck, to learn the variables that it gives an app.

corcheck does not become the launcher's child. So its input, output, signals and exit status stay
its own, whatever the launcher does with those of its app.
"""

import contextlib
import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped, tell
from corcheck.model.cell import WINDOWS_X64
from corcheck.model.subject import Launched, Subject
from corcheck.product import layout
from corcheck.runtimes import environment, windows
from corcheck.subjects import own_command, placeholders
from corcheck.system import files, host, signals
from corcheck.system.keeper import Tree
from corcheck.system.launchers import holding
from corcheck.system.launchers.holding import Holder
from corcheck.system.launchers.windows import WindowsHolder, holder_in

PLACEHOLDERS = (*placeholders.SESSION, "app")

_OF_A_SHELL = ("_", "PWD", "OLDPWD", "SHLVL")
_OF_OTHER_AGENTS = ("CORECLR_", "COR_", "COMPlus_")
_BACKGROUND_SECONDS = 3.0  # for a launcher that has ended, and left its work to another process

_scopes: list[contextlib.ExitStack] = []


@contextlib.contextmanager
def scope() -> Iterator[None]:
    """Launchers last until the end of this block. It must cover the reports, which read symbols."""
    with contextlib.ExitStack() as stack:
        _scopes.append(stack)
        stack.callback(_scopes.pop)
        yield


def start(command: Sequence[str], config_directory: Path, timeout: float) -> Launched:
    return _scopes[-1].enter_context(_running(command, config_directory, timeout))


def require_running(subject: Subject | None) -> None:
    """Of its launcher, if any. A profiler without its collector may crash, or cost nothing."""
    if not (subject and (launched := subject.launched)):
        return
    holder = holder_in(launched.files)
    if holder.status() or not holder.is_waiting():
        ending = _ending(holder) if holder.status() is not None else "stopped its app"
        raise SetupError(_about(launched.command, f"{ending} while corcheck needed it", holder))


@contextlib.contextmanager
def _running(command: Sequence[str], home: Path, timeout: float) -> Iterator[Launched]:
    inherited = environment.for_users_app(host.initial_variables())
    given = {n: value for n, value in inherited.items() if not n.startswith(_OF_OTHER_AGENTS)}
    with tempfile.TemporaryDirectory(prefix="corcheck-", ignore_cleanup_errors=True) as scratch:
        kind = WindowsHolder if own_command.is_for_wine(command) else Holder
        holder, session = kind(Path(scratch).absolute()), Path(scratch, "session").absolute()
        session.mkdir()
        places = {"config_dir": home, "session_dir": session, "app": holder.program}
        whole = command if _places_app(command) else [*command, "${app}"]
        begun = own_command.start(whole, places, given, home)
        usual = _install(holder, begun)

        with holding.launching(holder, begun.words, begun.variables, home) as tree:
            with signals.on_stop_signal():
                seen = _await_app(command, holder, tree, timeout)
            changed = _changes(seen, usual, holder)
            try:
                yield Launched(command, changed, holder.directory, session)
            except KeyboardInterrupt:
                timeout = min(timeout, _BACKGROUND_SECONDS)
                raise
            finally:
                _finish(command, holder, tree, timeout)


def _places_app(command: Sequence[str]) -> bool:
    return any("app" in placeholders.names_in(word) for word in command)


def _install(holder: Holder, begun: own_command.Start) -> dict[str, str]:
    """Returns the variables that the stand-in would have with no launcher."""
    if not isinstance(holder, WindowsHolder):
        holder.install_script()
        return begun.variables
    holder.install_copy(layout.for_platform(layout.STAND_IN, WINDOWS_X64))
    alone = [*begun.before_program, windows.path(WINDOWS_X64, holder.program)]
    return holder.usual_variables(alone, begun.variables)


def _changes(seen: Mapping[str, str], usual: Mapping[str, str], holder: Holder) -> dict[str, str]:
    changed = {n: v for n, v in seen.items() if v != usual.get(n) and n not in _OF_A_SHELL}
    return windows.variables_on_host(changed) if isinstance(holder, WindowsHolder) else changed


def _await_app(
    command: Sequence[str], holder: Holder, tree: Tree, timeout: float
) -> dict[str, str]:
    holding.wait(tree, timeout, lambda: holder.variables() is not None or tree.first)
    if holder.status() == 0:
        holding.wait(tree, _BACKGROUND_SECONDS, lambda: holder.variables() is not None)
    if (seen := holder.variables()) is not None:
        return seen
    if tree.first:
        problem = f"{_ending(holder)} without starting an app"
    else:
        problem = f"had started no app after {timeout:g} s (launcher.timeout)"
    if not (holder.status() or _places_app(command)):
        problem += "; the app is its last argument, unless the command has ${app}"
    raise SetupError(_about(command, problem, holder))


def _finish(command: Sequence[str], holder: Holder, tree: Tree, timeout: float) -> None:
    """Lets the launcher write its own results. How it ends changes no verdict."""
    had_ended = holder.status() is not None
    if not holder.release() or holder.status():
        return
    with signals.on_stop_signal():
        if had_ended:
            holding.wait(tree, _BACKGROUND_SECONDS)
            return
        holding.wait(tree, timeout, lambda: tree.first)
    if not tree.first:
        tell([_about(command, f"was stopped {timeout:g} s after its app had ended", holder)])
    elif holder.status():
        tell([_about(command, f"{_ending(holder)} after the run", holder)])


def _ending(holder: Holder) -> str:
    return "was killed" if holder.status() is None else f"ended with status {holder.status()}"


def _about(command: Sequence[str], news: str, holder: Holder) -> str:
    output = " | ".join(filter(str.strip, files.last_lines(holder.output).split("\n")))
    shown = clipped(shlex.join(command), 100)
    return f"the launcher {shown} {news}; its output: {clipped(output, 600) or 'none'}"
