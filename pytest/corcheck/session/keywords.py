"""The expressions of -k, as pytest has them: parts of names, with and, or, not and parentheses."""

import ast
import re
from collections.abc import Callable

from corcheck.base.errors import SetupError
from corcheck.base.text import clipped

_WORD = re.compile(r"[\w:+\-.\[\]\\/]+")
_OPERATORS = ("and", "or", "not")


def matcher(expression: str) -> Callable[[str], bool]:
    """A word matches a name that holds it, in upper or lower case."""
    words: list[str] = []

    def numbered(word: re.Match[str]) -> str:
        if word[0] in _OPERATORS:
            return word[0]
        words.append(word[0].lower())
        return f"w{len(words) - 1}"

    def value(node: ast.expr, name: str) -> bool:
        match node:
            case ast.BoolOp(op=operator, values=operands):
                values = [value(each, name) for each in operands]
                return all(values) if isinstance(operator, ast.And) else any(values)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not value(operand, name)
            case ast.Name(id=word):
                return words[int(word[1:])] in name.lower()
        raise ValueError

    try:
        source = _WORD.sub(numbered, expression.strip())
        if not re.fullmatch(r"[\w() \t]+", source):
            raise ValueError
        tree = ast.parse(source, mode="eval").body
        value(tree, "")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise SetupError(
            f"-k '{clipped(expression)}': expected parts of scenarios' names, joined by and, or,"
            " not and parentheses"
        ) from None
    return lambda name: value(tree, name)
