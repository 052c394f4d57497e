"""Scripts for profiler/tests/subjects/editing.c, which edits the app Harness.Edited.

edits = Edits()
helper = edits.member(edits.core("System.Math"), "Abs", [0, 1, INT32, INT32])
edits.body([*SUM, CALL, helper, RET])
assert edits.play(directory).outcomes == ["5"]
"""

import runpy
import struct
from dataclasses import dataclass

import launching
from corcheck.product import layout

_SOURCES = layout.ROOT / "profiler/api"
_TABLE = runpy.run_path(str(_SOURCES / "table.py"))["read_table"](_SOURCES)
_RECEIVERS = {
    "emit": "IMetaDataEmit2",
    "import": "IMetaDataImport2",
    "assembly": "IMetaDataAssemblyEmit",
    "info": "ICorProfilerInfo12",
    "control": "ICorProfilerFunctionControl",
}
# The subject has no thread of its own, and does not look out for callbacks after Shutdown.
_INCIDENTAL = {"rejit.request-in-callback", "life.late-callback"}

VOID, BOOL, INT32, INT64, STRING, BYREF, VALUETYPE, CLASS = 1, 2, 8, 0xA, 0xE, 0x10, 0x11, 0x12
VAR, ARRAY, GENERIC, OBJECT, VECTOR, MODREQ = 0x13, 0x14, 0x15, 0x1C, 0x1D, 0x1F
STATIC, INSTANCE, FIELD, LOCALS = 0, 0x20, 6, 7
LDNULL, LDC_0, LDC_1, POP, CALL, RET, BR_S = 0x14, 0x16, 0x17, 0x26, 0x28, 0x2A, 0x2B
CALLVIRT, LDSTR, NEWOBJ, CASTCLASS, ISINST = 0x6F, 0x72, 0x73, 0x74, 0x75
LDFLD, LDSFLD, STSFLD, NEWARR, LDTOKEN = 0x7B, 0x7E, 0x80, 0x8D, 0xD0
NUMBER = [STATIC, 0, INT32]
OPEN, SHARED = 6, 0x10  # a member's flags: public, and static
KEEP = 0xFFFFFFFF  # for a Set method
FIVE = (0x1B, RET)  # what Add(2, 3) gives
LOAD = "load:Scenarios.dll"


@dataclass(frozen=True)
class Token:
    """What a line of the script gives."""

    line: int


class Word(str):
    """An argument in the script's own notation."""

    __slots__ = ()


OUT, MODULE, METHOD = Word("o"), Word("M"), Word("m")


def _bytes(items, letter):
    text = "".join(f"{letter}{i.line};" if isinstance(i, Token) else f"{i:02x}" for i in items)
    return text, sum(4 if isinstance(item, Token) else 1 for item in items)


def tokens(*listed):
    """The address of an array of tokens that ends with 0."""
    return Word("#" + "".join(f"T{each.line};" for each in listed))


def _word(argument):
    """A list is a signature: its address and its size."""
    match argument:
        case Word():
            return argument
        case Token():
            return f"${argument.line}"
        case str():
            return "#" + argument.encode("utf-16-le").hex()
        case list():
            return "#{} {}".format(*_bytes(argument, "C"))
    return str(argument)


@dataclass
class Played:
    run: launching.Run
    answers: dict[int, tuple[int, int]]  # by line: the result and the token

    @property
    def outcomes(self):
        """For each step: its result or its exception's type. A crash is the last."""
        said = [line.split()[1] for line in self.run.lines if line.startswith("outcome ")]
        return said + ["crash"] * (self.run.status != 0)

    @property
    def findings(self):
        return [each for each in self.run.summary.findings if each.rule.id not in _INCIDENTAL]

    @property
    def verdicts(self):
        return sorted(f"{each.severity} {each.rule.id}" for each in self.findings)

    @property
    def rejections(self):
        return [each.rule for each in self.run.summary.rewrites if each.stage == "rejected"]


class Edits:
    """Each call is made at `place`, which a script changes as it goes."""

    def __init__(self, place=LOAD):
        self.place, self.lines, self.steps, self.settings = place, [], "Add", {}
        self.local = None  # the type of the next body's one local

    def call(self, name, *arguments):
        for receiver, interface in _RECEIVERS.items():
            for method in _TABLE.interfaces[interface].methods:
                if name in {method.name, f"{receiver}.{method.name}"}:
                    words = [self.place, receiver, str(method.number), *map(_word, arguments)]
                    self.lines.append(" ".join(words))
                    return Token(len(self.lines) - 1)
        raise KeyError(name)

    def answer(self, result):
        """What the callback returns."""
        self.lines.append(f"{self.place} answer {result}")

    def assembly(self, name, version=(0, 0, 0, 0)):
        details = Word("#" + struct.pack("<4H", *version).hex())
        return self.call("DefineAssemblyRef", 0, 0, name, details, 0, 0, 0, OUT)

    def reference(self, scope, name):
        return self.call("DefineTypeRefByName", scope, name, OUT)

    def core(self, name):
        return self.reference(self.assembly("System.Runtime"), name)

    def own(self, name, outer=0, namespace="Harness."):
        return self.call("FindTypeDefByName", name if outer else namespace + name, outer, OUT)

    def method(self, owner, name):
        return self.call("FindMethod", owner, name, 0, 0, OUT)

    def field(self, owner, name):
        return self.call("FindField", owner, name, 0, 0, OUT)

    def member(self, parent, name, signature):
        return self.call("DefineMemberRef", parent, name, signature, OUT)

    def spec(self, signature):
        return self.call("GetTokenFromTypeSpec", signature, OUT)

    def new_method(self, owner, name, code=FIVE, flags=OPEN | SHARED, signature=NUMBER, kind=0):
        """KIND is its implementation flags. With no CODE, it gets no body."""
        method = self.call("DefineMethod", owner, name, flags, signature, 0, kind, OUT)
        if code:
            self.body(code, method)
        return method

    def new_field(self, owner, of=(INT32,), flags=OPEN | SHARED):
        return self.call("DefineField", owner, "Added", flags, [FIELD, *of], 0, 0, 0, OUT)

    def apply(self):
        self.call("ApplyMetaData", MODULE)

    def body(self, code, method=None):
        """For METHOD; or else for that of the callback, or at a module's load for Add."""
        if method is None:
            loading = self.place.startswith("load:")
            method = self.method(self.own("Edited"), "EditedAdd") if loading else METHOD
        local, self.local = self.local, None
        locals_ = [self.call("GetTokenFromSig", [LOCALS, 1, *local], OUT)] if local else [0] * 4
        header = [*struct.pack("<HHI", 0x3013, 8, _bytes(code, "T")[1]), *locals_]
        text, size = _bytes([*header, *code], "T")
        if self.place.startswith("rejit"):
            self.call("control.SetILFunctionBody", size, Word(f"#{text}"))
        else:
            self.call("info.SetILFunctionBody", MODULE, method, Word(f"@{text}"))

    def rejit(self, name, request="RequestReJIT"):
        method = self.method(self.own("Edited"), f"Edited{name}")
        arguments = [1, Word("M&"), Word(f"&{method.line}")]
        flags = [1] if request == "RequestReJITWithInliners" else []
        self.call(request, *flags, *arguments, *([OUT] if request == "RequestRevert" else []))

    def play(self, directory, *, layered=True):
        variables = [("EDITS", "\n".join(self.lines)), ("STEPS", self.steps)]
        run = launching.run(
            launching.subject("editing"),
            launching.app("Harness.Edited"),
            directory / ("layered" if layered else "direct"),
            [*variables, *self.settings.items()],
            layered=layered,
        )
        said = (line.split()[1:] for line in run.lines if line.startswith("answer "))
        return Played(run, {int(n): (int(result, 0), int(token, 0)) for n, result, token in said})
