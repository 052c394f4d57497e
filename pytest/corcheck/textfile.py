"""Reads the small text files that users write, as any editor or shell may have saved them."""

import codecs
from pathlib import Path

from corcheck.errors import SetupError
from corcheck.text import short_path

# UTF-32 comes first, because its mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read(path: Path, limit: int) -> str:
    """The text with no byte order mark, and with line feeds alone. LIMIT is in bytes."""
    name = short_path(path)
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise SetupError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limit:
        raise SetupError(f"{name} is over {limit >> 20} MiB; is it the right file?")
    encoding = next((coding for mark, coding in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise SetupError(f"{name}:{line}: not {encoding.upper()} text; save it as UTF-8") from None
    if "\0" in text:
        raise SetupError(f"{name} is binary, or UTF-16 with no byte order mark; save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
