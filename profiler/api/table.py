"""Reads the API table: the *.api files beside this one.

A file is a list of blocks, each a line followed by indented rows:

    interface NAME PARENT IID       rows are methods, in vtable order
    events FIRST_NUMBER             rows are trace events, written like methods
    enum|flags|mask TYPE PREFIX     rows are NAME = VALUE
    function NAME(PARAMETERS) ...   a function type; no rows
    opaque NAME                     an interface that is passed on but never called; no rows
    results, failures               how methods fail; failures.py describes them
    refusals                        what each failure means; refusals.py describes them

A method is NAME(PARAMETERS), then any of:

    -> TYPE          its result, if not HRESULT
    when FLAG|FLAG   of interest only to whoever asked for a FLAG, which we may set for ourselves
    does GOAL        it is no query: if it is refused, something does not happen. A later success of
                     any method with this GOAL, for the same IDs and tokens, makes up for that
    never "REASON"   the runtime does not issue this callback
    windows "NOTE"   the runtime issues this callback only on Windows

A parameter is [ROLE] TYPE NAME, or NAME[COUNT] for an array whose length is the parameter COUNT.
A pointer may be null, and an ID may not be 0, unless a final mark says otherwise:

    !                the runtime uses it without testing for null
    +                the runtime refuses the call if it is null
    ?                0 stands for the calling thread

An array's mark counts only if its length is not 0. The roles:

    out, inout       passed by address
    early            an ID that cannot be asked about yet
    born             an ID that can be asked about from now on, unless `status` is a failure
    dead             an ID that may mean something else once the call has returned
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

_METHOD = re.compile(
    r"(\w+)\((.*?)\)(?: -> (\S+))?(?: when ([\w|]+))?(?: does (\w+))?"
    r'(?: never "(.+)"| windows "(.+)")?'
)
_PARAMETER = re.compile(
    r"(?:(out|inout|early|born|dead) )?((?:const )?\w+\*?) (\w+)(?:\[(\w+)\])?([!+?])?"
)
_NEWEST_CALLBACK = "ICorProfilerCallback11"


@dataclass(frozen=True)
class Parameter:
    role: str | None
    type: str
    name: str
    count: str | None
    required: bool
    tested: bool
    may_be_zero: bool

    @property
    def is_output(self) -> bool:
        return self.role in ("out", "inout")


@dataclass(frozen=True)
class Method:
    owner: str
    number: int  # the vtable slot, or the event number
    name: str
    parameters: tuple[Parameter, ...]
    result: str
    when: str | None
    goal: str | None
    never: str | None
    windows_only: str | None

    @property
    def has_outputs(self) -> bool:
        return any(parameter.is_output for parameter in self.parameters)

    @property
    def c_flags(self) -> str:
        """The flags of `when`, as C."""
        return " | ".join(f"COR_PRF_{flag}" for flag in self.when.split("|")) if self.when else "0"


@dataclass
class Interface:
    name: str
    iid: str
    methods: list[Method]  # inherited ones first


@dataclass
class Enumeration:
    kind: str
    name: str
    prefix: str
    members: dict[str, int]


@dataclass
class Table:
    interfaces: dict[str, Interface] = field(default_factory=dict)
    opaque: list[str] = field(default_factory=list)
    functions: list[Method] = field(default_factory=list)
    enumerations: dict[str, Enumeration] = field(default_factory=dict)
    own_events: list[Method] = field(default_factory=list)
    results: dict[str, int] = field(default_factory=dict)
    failures: list[tuple[str, list[str]]] = field(default_factory=list)  # blocks, as written
    refusals: list[tuple[str, list[str]]] = field(default_factory=list)  # the same

    @property
    def profiler(self) -> Interface:
        return self.interfaces[_NEWEST_CALLBACK]

    @property
    def callbacks(self) -> list[Method]:
        return [method for method in self.profiler.methods if method.owner != "IUnknown"]

    @property
    def events(self) -> list[Method]:
        return self.callbacks + self.own_events


def _parameter(text: str) -> Parameter:
    match = _PARAMETER.fullmatch(text)
    if not match:
        raise ValueError(f"not a parameter: {text}")
    mark = match[5]
    return Parameter(match[1], match[2], match[3], match[4], mark == "!", mark == "+", mark == "?")


def _method(owner: str, number: int, row: str) -> Method:
    match = _METHOD.fullmatch(row)
    if not match:
        raise ValueError(f"not a method: {row}")
    parameters = tuple(_parameter(text) for text in match[2].split(", ") if text)
    names = {parameter.name for parameter in parameters}
    if any(parameter.count and parameter.count not in names for parameter in parameters):
        raise ValueError(f"an array's length is not a parameter: {row}")
    result = match[3] or "HRESULT"
    return Method(owner, number, match[1], parameters, result, *match.group(4, 5, 6, 7))


def _methods(owner: str, first: int, rows: list[str]) -> list[Method]:
    return [_method(owner, number, row) for number, row in enumerate(rows, first)]


def _values(rows: list[str]) -> dict[str, int]:
    return {name: int(value, 0) for name, value in (row.split(" = ") for row in rows)}


def _add_block(table: Table, head: str, rows: list[str]) -> None:
    keyword, _, rest = head.partition(" ")
    if keyword == "interface":
        name, parent, iid = rest.split()
        inherited = [] if parent == "-" else table.interfaces[parent].methods
        methods = inherited + _methods(name, len(inherited), rows)
        table.interfaces[name] = Interface(name, iid, methods)
    elif keyword == "events":
        table.own_events += _methods("", int(rest), rows)
    elif keyword in ("enum", "flags", "mask"):
        name, prefix = rest.split()
        table.enumerations[name] = Enumeration(keyword, name, prefix, _values(rows))
    elif keyword == "results":
        table.results |= _values(rows)
    elif keyword == "failures":
        table.failures.append((rest, rows))
    elif keyword == "refusals":
        table.refusals.append((rest, rows))
    elif keyword == "function":
        table.functions.append(_method("", 0, rest))
    elif keyword == "opaque":
        table.opaque.append(rest)
    else:
        raise ValueError(f"not the start of a block: {head}")


def read_table(directory: Path) -> Table:
    blocks: list[tuple[str, list[str]]] = []
    for path in sorted(directory.glob("*.api")):
        for line in path.read_text(encoding="utf-8").splitlines():
            row = line.strip()
            if not row or row.startswith("#"):
                continue
            if line.startswith(" "):
                blocks[-1][1].append(row)
            else:
                blocks.append((row, []))
    table = Table()
    for head, rows in blocks:
        _add_block(table, head, rows)
    return table
