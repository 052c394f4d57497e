"""Short names for native functions: C++, Rust and NativeAOT. JSON and baselines keep the whole."""

import re
from pathlib import PurePath

_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
# The last word before the parameters, since a template's name comes after its result's type.
_STANDARD_NAME = re.compile(
    r"[^(]*?(?<![\w:])((std::|__gnu_cxx::|__gthread_)[^ (]*|operator (new|delete)[^(]*)(\(|$)"
)
_SYSTEM_HEADER = re.compile(r"/include/(\S+-linux-gnu/)?(c\+\+|bits)/|/MSVC/[\d.]+/include/")

_LONGEST = 20_000  # a longer name is left as it is, since the work grows with the square
_NOISE = re.compile(r"[(`]anonymous namespace[)']::|\[abi:\w+\]| \[clone [^\]]*\]| \(\.[\w.]+\)$")
_OPERATOR = re.compile(r"\b(operator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?|(?<= )[\w:*&\[\] ]+)) ?")
_BRACKETS = re.compile(r"(::)?<([^<>]*)>")
_PARENTHESES = re.compile(r"\([^()]*\)")
# While a name is being cut, these stand for an operator, and for no parameters or some.
_AN_OPERATOR, _NONE, _SOME = "\0", "\1", "\2"
_QUALIFIERS = re.compile(r"(?<=[\1\2])( (const|volatile|&&?))+")
_LAMBDA = re.compile(r"('lambda\d*'[\1\2]|\{lambda[\1\2]#\d+\}|\$_\d+)(::\0\d+;[\1\2])?")
_ENCLOSING = re.compile(r"[\1\2](?=::)")

_RUST_HASH = re.compile(r"::h[0-9a-f]{16}(\.llvm\.\d+)?$")
_RUST_ESCAPE = re.compile(r"(?:(?<![^:])_)?\$(u[0-9a-f]{2}|[A-Z]{1,2})\$")
_RUST_ESCAPES = dict(zip(("SP", "BP", "RF", "LT", "GT", "LP", "RP", "C"), "@*&<>(),", strict=True))

_AOT_FRAMEWORK = "S_P_CoreLib_"
_AOT_STUB = "Internal_CompilerGenerated_"
_AOT_METHOD = re.compile(r"(\w+?)__(\w+)")
_AOT_LAMBDA = re.compile(r"(?:_c(?:__DisplayClass\d+_\d+)?__)?_(\w+?)_b__[\d_]+")


def is_of_cxx_library(symbol: str, file: str) -> bool:
    name, found = symbol, 1
    while found:
        name, found = _TEMPLATE_ARGUMENTS.subn("", name)
    return bool(_STANDARD_NAME.match(name) or _SYSTEM_HEADER.search(file))


def is_of_standard_library(symbol: str, file: str) -> bool:
    """Of the language that the profiler is written in."""
    is_of_others = file.startswith("/rustc/") or symbol.startswith((_AOT_FRAMEWORK, _AOT_STUB))
    return is_of_others or is_of_cxx_library(symbol, file)


def shortened(symbol: str, file: str) -> str:
    """Without template arguments, the result's type and the parameters' types."""
    if len(symbol) > _LONGEST or not symbol.isprintable():
        return symbol
    name = _NOISE.sub("", symbol)
    if _RUST_HASH.search(name):
        name = _RUST_ESCAPE.sub(_unescaped, _RUST_HASH.sub("", name)).replace("..", "::")
    operators: list[str] = _OPERATOR.findall(name)
    numbered = iter(range(len(operators)))
    name = _OPERATOR.sub(lambda _: f"{_AN_OPERATOR}{next(numbered)};", name).replace("->", "")
    name = _without_brackets(name)
    if file.endswith(".cs") or name.startswith(_AOT_FRAMEWORK):
        return _of_native_aot(name, PurePath(file).stem) if name.isidentifier() else symbol
    name = _without_parameters(name)
    name = re.sub(r"\0(\d+);", lambda found: operators[int(found[1])], name)
    return name if re.search(r"\w", name) and name.isprintable() else symbol


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[0] == "u" else _RUST_ESCAPES.get(code, escape[0])


def _without_brackets(name: str) -> str:
    """Rust names a method `<Type as Trait>::method` or `<impl Trait for Type>::method`."""

    def inside(found: re.Match[str]) -> str:
        if found[2].startswith("impl "):
            return (found[1] or "") + found[2].rpartition(" ")[2]
        before = found.string[found.start() - 1 : found.start()]
        return found[2].partition(" as ")[0] if before in ("", " ", "<", "&", "(") else ""

    found = 1
    while found:
        name, found = _BRACKETS.subn(inside, name)
    return name


def _without_parameters(name: str) -> str:
    if "(" not in name:
        return name
    found = 1
    while found:
        name, found = _PARENTHESES.subn(lambda each: _NONE if each[0] == "()" else _SOME, name)
    name = _ENCLOSING.sub("", _LAMBDA.sub("{lambda}", _QUALIFIERS.sub("", name)))
    return name.rpartition(" ")[2].replace(_NONE, "()").replace(_SOME, "(...)")


def _of_native_aot(name: str, file_stem: str) -> str:
    """It is ASSEMBLY_NAMESPACE_TYPE__METHOD, where any dot has become an underscore too. So only
    the name of its file can show where the type's name begins."""
    parts = _AOT_METHOD.fullmatch(name.removeprefix(_AOT_FRAMEWORK))
    if not parts:
        return name
    owner = file_stem if parts[1].endswith(f"_{file_stem}") else parts[1]
    enclosing = _AOT_LAMBDA.fullmatch(parts[2])
    return f"{owner}.{enclosing[1]}.{{lambda}}" if enclosing else f"{owner}.{parts[2]}"
