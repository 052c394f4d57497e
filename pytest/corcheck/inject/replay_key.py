"""A replay key names one injection, and the build of the subject for which it holds:

    KIND,NAME=VALUE,...,in=SCENARIO,build=HASH

This is format 1. A later format will say so with `format=N`.
"""

import functools
import hashlib
import os
import re
import urllib.parse
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.base.text import short_path
from corcheck.inject import kinds, relocation
from corcheck.inject.proposals import Choices
from corcheck.model.plan import Plan

_LONGEST = 8192


def write(plan: Plan, scenario: str, subject: Path) -> str:
    parts = dict(plan.arguments)
    if plan.library and not _is_subject(plan.library, subject):
        parts["library"] = plan.library
    others = [path for path in plan.other_libraries if not _is_subject(path, subject)]
    # One that cannot be read again is still named among the callers.
    if others := [path for path in others if os.path.isabs(path) and os.path.isfile(path)]:
        parts["others"] = ":".join(others)
    parts |= {"in": scenario, "build": _build(subject, *_libraries(parts))}
    quoted = (f"{k}={urllib.parse.quote(os.fsencode(v), safe='/:+')}" for k, v in parts.items())
    return ",".join([plan.kind, *quoted])


def read(key: str, subject: Path) -> tuple[Plan, str]:
    """The plan, and the scenario in which it was made."""
    try:
        return _read(key, subject)
    except SetupError as error:
        raise SetupError(f"--replay: {error}") from None


def _read(key: str, subject: Path) -> tuple[Plan, str]:
    if len(key) > _LONGEST:
        raise SetupError(f"a key has at most {_LONGEST} characters")
    name, *fields = key.strip().split(",")
    if name not in kinds.by_name():
        raise SetupError(unknown("kind of injection", name, kinds.by_name()))
    kind = kinds.by_name()[name]
    wanted: dict[str, Choices] = {**kind.parameters, "in": r".+", "build": r"[0-9a-f]{12}"}
    parts = _parts(fields, {**wanted, **kind.optional, "library": r"/.+", "others": r"/.+"})
    if missing := [each for each in wanted if each not in parts]:
        raise SetupError(f"the key lacks {missing[0]}=; copy it whole from the report")

    parts = relocation.relocated(parts, subject)
    libraries = _libraries(parts)
    arguments = {k: v for k, v in parts.items() if k in kind.parameters or k in kind.optional}
    library = parts.get("library", str(subject))
    others = tuple(each for each in (str(subject), *libraries) if each != library)
    plan = Plan(name, arguments, library, other_libraries=others, is_replay=True)
    kind.validate(plan)
    if parts["build"] != _build(subject, *libraries):
        names = " or ".join(map(short_path, (subject, *map(Path, libraries))))
        raise SetupError(
            f"the key is from another build of {names}, whose"
            " offsets and timing differ; run --inject again for a new key"
        )
    return plan, parts["in"]


def _parts(fields: list[str], allowed: dict[str, Choices]) -> dict[str, str]:
    parts: dict[str, str] = {}
    for name, equals, quoted in (field.partition("=") for field in fields):
        value = os.fsdecode(urllib.parse.unquote_to_bytes(os.fsencode(quoted)))
        if name == "format":
            raise SetupError(f"format {value[:20]} needs a newer corcheck")
        if name not in allowed:
            raise SetupError(unknown("part", name, allowed))
        if not equals or name in parts or "\0" in value:
            raise SetupError(f"expected {name}=VALUE, once")
        choices = allowed[name]
        choices = choices() if callable(choices) else choices
        if isinstance(choices, str):
            if not re.fullmatch(choices, value):
                raise SetupError(f"'{value[:60]}' is no value for {name}")
        elif value not in choices:
            raise SetupError(unknown(name, value, choices))
        parts[name] = value
    return parts


def _libraries(parts: dict[str, str]) -> list[str]:
    """Those besides the subject in which a key has offsets."""
    paths = [parts.get("library", ""), *relocation.SEPARATOR.split(parts.get("others", ""))]
    return [path for path in paths if path]


def _is_subject(library: str, subject: Path) -> bool:
    return os.path.realpath(library) == os.path.realpath(subject)


@functools.cache
def _build(subject: Path, *others: str) -> str:
    digest = hashlib.sha256()
    for path in (subject, *map(Path, others)):
        try:
            digest.update(path.read_bytes())
        except OSError as error:
            raise SetupError(f"cannot read {path}: {error.strerror}") from error
    return digest.hexdigest()[:12]
