"""`corcheck explore`: aims the subject at every method of some assemblies."""

from collections.abc import Mapping
from typing import Any

from corcheck.base.errors import SetupError
from corcheck.session import arguments


def declare(add: arguments.Add) -> None:
    add("paths", nargs="+", metavar="ASSEMBLY", help="an assembly, or a directory of them")
    arguments.declare_subject(add)


def main(values: Mapping[str, Any]) -> int:
    raise SetupError(f"cannot explore {values['paths'][0]}: this command is not finished")
