"""Files that a command writes. Each is claimed before the work, so that a bad path costs no run."""

import contextlib
import errno
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from corcheck.base.errors import SetupError

SCHEMA = 1

_OUR_STREAMS = (Path("/dev/stdout"), Path("/dev/stderr"))


def claim(*paths: Path | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses a path that cannot be written, is one of INPUTS, or is named twice. Changes none."""
    named, read = [path for path in paths if path], [path for path in inputs if path]
    for index, path in enumerate(named):
        if any(is_same(path, other) for other in named[:index]):
            raise SetupError(f"{path} is named for two reports")
        if path.is_file() and any(is_same(path, other) for other in read):
            raise SetupError(
                f"{path} is an input of this command; name another file for the report"
            )
    for path in named:
        with _writing(path):
            if path.is_dir():
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
            if path.exists() and not os.access(path, os.W_OK):
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            if is_replaceable(path):
                with _draft_of(path) as draft:
                    draft.touch()


def named_by(command: Sequence[str]) -> list[Path]:
    """The program, and each file that a word or the value of an --option=VALUE names."""
    programs = (shutil.which(word) or "" for word in command[:1])
    values = (word.partition("=")[2] for word in command if word.startswith("-"))
    return [Path(name) for name in (*programs, *command[1:], *values) if os.path.isfile(name)]


def write(path: Path, text: str) -> None:
    write_blocks(path, [text.encode()])


def write_blocks(path: Path, blocks: Iterable[bytes]) -> None:
    """Whatever happens meanwhile, the file has either its old contents or all of the new."""
    with _writing(path):
        if not is_replaceable(path):
            with path.open("wb") as stream:
                stream.writelines(blocks)
            return
        with _draft_of(path) as draft:
            with draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                stream.writelines(blocks)
                stream.flush()
                os.fsync(stream.fileno())
            # This copies over a file that is mounted into a container, which no rename replaces.
            shutil.move(draft, os.path.realpath(path))


def write_json(path: Path, document: Mapping[str, object]) -> None:
    write(path, as_json(document))


def as_json(document: Mapping[str, object]) -> str:
    return json.dumps({"schema": SCHEMA, **document}, indent=2) + "\n"


def is_same(one: Path, other: Path) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def is_replaceable(path: Path) -> bool:
    """A pipe, a device or a file in a read-only directory can only be written in place."""
    if not path.exists():
        return True
    is_plain = path.is_file() and not any(is_same(path, stream) for stream in _OUR_STREAMS)
    return is_plain and os.access(path.resolve().parent, os.W_OK)


@contextlib.contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """An unused name in the file's own directory, from where a rename is atomic."""
    draft = Path(os.path.realpath(path)).with_name(f".corcheck-{secrets.token_hex(8)}")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"cannot write {path}: {error.strerror}") from error
