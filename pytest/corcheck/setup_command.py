"""Runs a vendor's set-up command, which aims the subject at the methods of the scenarios."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from corcheck import environment, output, placeholders, process, targets, textfile
from corcheck.errors import SetupError
from corcheck.text import clipped, describe_exit

_MAX_VARIABLES_BYTES = 1 << 20
_OUTPUT_BYTES_SHOWN = 2000
_OUTPUT_LINES_SHOWN = 10


def run(
    command: Sequence[str], config_directory: Path, session: Path, timeout: float
) -> list[tuple[str, str]]:
    """Returns the variables that the command hands back."""
    targets_file, variables_file = session / "targets.json", session / "variables"
    output.write_json(targets_file, {"targets": targets.compute()})
    output.write(variables_file, "")
    places = {"config_dir": config_directory, "session_dir": session, "targets": targets_file}
    words = [placeholders.expand(word, places) for word in command]
    words[0] = os.path.expanduser(words[0])
    variables = environment.for_users_app(os.environ) | {
        "CORCHECK_TARGETS": str(targets_file),
        "CORCHECK_VARIABLES": str(variables_file),
        "CORCHECK_SESSION_DIR": str(session),
    }

    log = session / "setup.log"
    started = ["/bin/sh", "-c", 'cd "$1" && shift && exec "$@"', "sh", str(config_directory)]
    status = process.run_isolated([*started, *words], variables, log, timeout).status
    if status == 0:
        return _read_variables(variables_file)
    if status is None:
        ending = f"was still running after {timeout:g} s (setup.timeout)"
    else:
        ending = f"ended with {describe_exit(status)}"
    shown = clipped(shlex.join(command), 100)
    raise SetupError(f"the set-up command {shown} {ending}; its output: {_last_lines(log)}")


def _last_lines(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _OUTPUT_BYTES_SHOWN))
        lines = stream.read().decode(errors="replace").splitlines()
    return " | ".join([line for line in lines if line.strip()][-_OUTPUT_LINES_SHOWN:]) or "none"


def _read_variables(path: Path) -> list[tuple[str, str]]:
    settings = []
    for number, line in enumerate(textfile.read(path, _MAX_VARIABLES_BYTES).split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            try:
                settings.append(environment.parse_setting(line))
            except ValueError as error:
                where = f"line {number} of the set-up command's CORCHECK_VARIABLES"
                raise SetupError(f"{where}: {clipped(str(error))}") from None
    return settings
