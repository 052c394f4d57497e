"""Which values a config must refer to, and not hold. A wrong guess of "secret" costs little."""

import os
import re

_NAME = re.compile(
    r"KEY|TOKEN|SECRET|PASS|PWD|CRED|LICEN[CS]E|HEADER|COOKIE|PRIVATE|CERT|SIGNATURE|SALT"
    r"|AUTH(?!ORS?($|_))|CONN(ECTION)?_?STR|WEBHOOK|(^|_)(DSN|PAT|PIN|PW|SAS|JWT)($|_)",
    re.IGNORECASE,
)
_VALUE = re.compile(
    r"://[^/\s]*@"  # a URL with a user
    r"|([\w?&-]key|token|secret|pass(word|wd)?|pwd|credentials?|licen[cs]e|auth(orization)?|\bsig)"
    r"[\"']?\s*[=:]\s*[^\s/]"
    r"|\b(bearer|basic) \S|-----BEGIN",
    re.IGNORECASE,
)
# A long word with several digits, or a GUID.
_RANDOM = re.compile(r"(?=(?:[A-Za-z+]*[0-9]){3})[A-Za-z0-9+]{20}|[0-9A-Fa-f]{8}-[0-9A-Fa-f-]{27}")
_SWITCH = re.compile(r"[01]|true|false|yes|no|on|off", re.IGNORECASE)


def is_secret(name: str, value: str) -> bool:
    if not value or _SWITCH.fullmatch(value):
        return False
    paths = value.split(":")
    if all(os.path.isabs(path) and os.path.exists(path) for path in paths):
        return False
    is_random = not os.path.isabs(value) and _RANDOM.search(value)
    return bool(_NAME.search(name) or _VALUE.search(value) or is_random)


def is_in_argument(word: str) -> bool:
    return "${env:" not in word and bool(_VALUE.search(word))
