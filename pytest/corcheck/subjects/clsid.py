"""CLSIDs as people write them, and as the runtime wants them."""

import re

_GUID = r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}"
_FORM = "XXXXXXXX-XXXX-XXXX-XXXX-XXXXXXXXXXXX"


def normalized(text: str) -> str | None:
    """In braces and upper case; None if TEXT is no GUID."""
    match = re.fullmatch(rf"({_GUID})|\{{({_GUID})\}}", text.strip())
    return f"{{{(match[1] or match[2]).upper()}}}" if match else None


def runtime_accepts(text: str) -> bool:
    return re.fullmatch(rf"\{{{_GUID}\}}", text) is not None


def complaint(text: str) -> str:
    return f"'{text[:60]}' is not a CLSID; expected {_FORM} in hexadecimal, braces optional"
