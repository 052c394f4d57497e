"""Runs a vendor's set-up command, which aims the subject at the methods of the scenarios."""

import os
import shlex
from pathlib import Path

from corcheck.base import outfile
from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.base.text import clipped
from corcheck.model.subject import Subject
from corcheck.runtimes import environment
from corcheck.subjects import own_command, placeholders, targets
from corcheck.system import files, process

_MAX_VARIABLES_BYTES = 1 << 20
_OUTPUT_BYTES_SHOWN = 2000
_OUTPUT_LINES_SHOWN = 10


def variables_for(subject: Subject) -> dict[str, str]:
    """For a config's commands. They can reach the launcher's collector, and are not profiled."""
    launchers = subject.launched.variables if subject.launched else {}
    return environment.for_users_app({**os.environ, **launchers})


def run(subject: Subject, session: Path, offered: targets.Offer) -> list[tuple[str, str]]:
    """Returns the variables that the command hands back."""
    assert subject.setup and subject.setup_directory
    command, config_directory = subject.setup, subject.setup_directory
    timeout = subject.setup_timeout
    targets_file, variables_file = session / "targets.json", session / "variables"
    outfile.write_json(targets_file, {"targets": offered()})
    outfile.write(variables_file, "")
    places = {"config_dir": config_directory, "session_dir": session, "targets": targets_file}
    known: dict[str, object] = {**places, **placeholders.of_launcher(subject.launched)}
    variables = variables_for(subject) | {
        "CORCHECK_TARGETS": str(targets_file),
        "CORCHECK_VARIABLES": str(variables_file),
        "CORCHECK_SESSION_DIR": str(session),
    }

    log = session / "setup.log"
    begun = own_command.start(command, known, variables, config_directory)
    ended = process.run_isolated(begun.words, begun.variables, log, timeout, config_directory)
    status = ended.status
    if status == 0:
        return _read_variables(variables_file)
    if status is None:
        ending = f"was still running after {timeout:g} s (setup.timeout)"
    else:
        ending = f"ended with {describe_exit(status)}"
    shown = clipped(shlex.join(command), 100)
    raise SetupError(f"the set-up command {shown} {ending}; its output: {_last_lines(log)}")


def _last_lines(log: Path) -> str:
    lines = files.tail(log, _OUTPUT_BYTES_SHOWN).splitlines()
    return " | ".join([line for line in lines if line.strip()][-_OUTPUT_LINES_SHOWN:]) or "none"


def _read_variables(path: Path) -> list[tuple[str, str]]:
    settings = []
    for number, line in enumerate(files.read_text(path, _MAX_VARIABLES_BYTES).split("\n"), 1):
        if line.strip() and not line.startswith("#"):
            try:
                settings.append(environment.parse_setting(line))
            except ValueError as error:
                where = f"line {number} of the set-up command's CORCHECK_VARIABLES"
                raise SetupError(f"{where}: {clipped(str(error))}") from None
    return settings
