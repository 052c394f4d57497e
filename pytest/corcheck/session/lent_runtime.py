"""From the --os and --runtime of `exec` and `record` to the runtime for the user's command."""

from collections.abc import Mapping, Sequence
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.base.text import tell
from corcheck.model.subject import Subject
from corcheck.runtimes import apps, dotnet, lending
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import preflight
from corcheck.system import host


def of(
    words: Sequence[str], values: Mapping[str, Any], subject: Subject | None = None
) -> Runtime | None:
    """None if the command is to find its own."""
    system, wanted = values["one_os"], values["one_runtime"]
    if wanted is None and system in (None, host.platform().os):
        lending.refuse_guest(words)
        preflight.require_build(subject, host.platform())
        return None
    app = apps.app_in(words)
    major = app.suited_major if app else dotnet.DEFAULT_MAJOR
    cell = preflight.one_cell(str(major) if wanted is None else wanted, system)
    lending.refuse_other_host(words, cell)  # before any download
    preflight.require_build(subject, cell.platform)
    runtime = preflight.runtime_of(cell)
    if app is None or app.needs_web:
        from corcheck.runtimes import packs  # its imports are slow

        try:
            packs.add_web_framework(runtime)
        except SetupError as error:
            if app:
                raise
            tell([f"going on without ASP.NET Core: {error}"])
    tell([f"`dotnet` in the command is {runtime}"])
    return runtime
