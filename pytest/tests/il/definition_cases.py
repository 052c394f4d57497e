"""Types that a profiler defines. A case has words of its finding, and what the runtime throws.

The app loads the type, reads its attributes, and calls its method `Use` if it has one.
"""

from editing import (
    CALL,
    CLASS,
    FIVE,
    GENERIC,
    INSTANCE,
    INT32,
    KEEP,
    NUMBER,
    OPEN,
    OUT,
    POP,
    RET,
    SHARED,
    STRING,
    VALUETYPE,
    VAR,
    VOID,
    Word,
    tokens,
)

PUBLIC, NESTED, EXPLICIT, INTERFACE, ABSTRACT, SEALED = 1, 2, 0x10, 0x20, 0x80, 0x100
PRIVATE, VIRTUAL, NEW_SLOT, NO_BODY, PINVOKE = 1, 0x40, 0x100, 0x400, 0x2000
OF_INSTANCE, ACTION = [INSTANCE, 0, INT32], [INSTANCE, 0, VOID]
GOOD_VALUE = [1, 0, 1, ord("A"), 0, 0]


class Definer:
    """Defines the one type of a case."""

    def __init__(self, edits, name):
        self.edits, self.name = edits, name

    def type(self, flags=PUBLIC, base="System.Object", interface=None):
        e = self.edits
        base, interface = (e.core(it) if isinstance(it, str) else it for it in (base, interface))
        listed = tokens(interface) if interface else 0
        return e.call("DefineTypeDef", self.name, flags, base, listed, OUT)

    def interface(self, flags=ABSTRACT):
        return self.type(PUBLIC | INTERFACE | flags, 0)

    def struct(self):
        return self.type(PUBLIC | SEALED, "System.ValueType")

    def method(self, flags=OPEN | SHARED, signature=NUMBER, name="Probe", owner=None, **more):
        more.setdefault("code", [RET] if signature[-1] == VOID else FIVE)
        owner = owner or self.type()
        return self.edits.new_method(owner, name, flags=flags, signature=signature, **more)

    def field(self, of=(INT32,), flags=OPEN, owner=None):
        return self.edits.new_field(owner or self.type(), of, flags)

    def use(self, method):
        self.method(name="Use", code=[CALL, method, POP, *FIVE])

    def pinvoke(self, entry="getppid", library="libc", flags=PINVOKE):
        method = self.method(OPEN | SHARED | flags, code=None, kind=0x80)
        if entry is not None:
            module = library and self.edits.call("DefineModuleRef", library, OUT)
            self.edits.call("DefinePinvokeMap", method, 0, entry, module)
        self.use(method)

    def generic(self, positions):
        method = self.method(signature=[0x10, 1, 0, INT32])
        for each in positions:
            self.edits.call("DefineGenericParam", method, each, 0, f"T{each}", 0, 0, OUT)
        self.use(self.edits.call("DefineMethodSpec", method, [0x0A, 1, STRING], OUT))

    def attribute(self, value, parameters=(STRING,), of="System.ObsoleteAttribute"):
        e = self.edits
        constructor = e.member(e.core(of), ".ctor", [INSTANCE, len(parameters), VOID, *parameters])
        e.call("DefineCustomAttribute", self.type(), constructor, value, OUT)

    def span(self):
        return [GENERIC, VALUETYPE, self.edits.core("System.Span`1"), 1, INT32]

    def named(self, element, name):
        return [element, self.edits.core(name)]

    def disposable(self, flags=PUBLIC):
        return self.type(flags, interface="System.IDisposable")

    def stream(self, flags=ABSTRACT):
        return self.type(PUBLIC | flags, "System.IO.Stream")

    def override_explicitly(self, flags):
        e, method = self.edits, self.method(flags, ACTION, owner=self.disposable())
        declared = e.member(e.core("System.IDisposable"), "Dispose", ACTION)
        e.call("DefineMethodImpl", self.type(), method, declared)

    def contain_itself(self, flags):
        self.field([VALUETYPE, self.struct()], flags, self.struct())

    def lay_out(self):
        field = self.field(owner=self.type(PUBLIC | EXPLICIT))
        self.edits.call(
            "SetClassLayout", self.type(), 0, Word(f"#T{field.line};0000000000000004"), 0
        )

    def rebase(self, base):
        self.edits.call("SetTypeDefProps", self.type(base=0), KEEP, base, 0)


LEGAL = {
    "loader": lambda d: d.method(name="Use", owner=d.type(PUBLIC | ABSTRACT | SEALED)),
    "base_set_afterwards": lambda d: d.rebase(d.edits.own("Loaded")),
    "interface": lambda d: d.method(OPEN | VIRTUAL | NO_BODY, ACTION, owner=d.interface(), code=0),
    "static_virtual": lambda d: d.method(OPEN | SHARED | VIRTUAL, owner=d.interface()),
    "implements": lambda d: d.method(OPEN | VIRTUAL, ACTION, "Dispose", d.disposable()),
    "implements_explicitly": lambda d: d.override_explicitly(PRIVATE | VIRTUAL),
    "inherits_the_method": lambda d: d.type(PUBLIC, "System.IO.MemoryStream", "System.IDisposable"),
    "abstract_needs_no_method": lambda d: d.disposable(PUBLIC | ABSTRACT),
    "struct_unsealed": lambda d: d.type(base="System.ValueType"),
    "enum": lambda d: d.field(owner=d.type(PUBLIC | SEALED, "System.Enum")),
    "explicit_layout": lambda d: d.lay_out(),
    "constructors": lambda d: (
        d.method(OPEN, ACTION, ".ctor"),
        d.method(signature=[0, 0, VOID], name=".cctor"),
    ),
    "hides_a_final_method": lambda d: d.method(
        OPEN | VIRTUAL | NEW_SLOT, ACTION, "Dispose", d.stream()
    ),
    "pinvoke": lambda d: d.pinvoke(),
    "pinvoke_flagged_by_its_map": lambda d: d.pinvoke(flags=0),
    "generic": lambda d: d.generic([0]),
    "generic_numbered_from_1": lambda d: d.generic([1]),
    "field_of_a_missing_class": lambda d: d.field(d.named(CLASS, "System.Absent")),
    "static_of_its_own_struct": lambda d: d.contain_itself(OPEN | SHARED),
    "attribute": lambda d: d.attribute(GOOD_VALUE),
    "attribute_with_no_count": lambda d: d.attribute(GOOD_VALUE[:4]),
    "attribute_with_no_value": lambda d: d.attribute([], ()),
}

# The runtime throws TypeLoadException, unless a case says otherwise.
FLAWED = [
    ("has no base type", lambda d: d.type(base=0)),
    ("base type that does not exist", lambda d: d.type(base="System.Objekt")),
    ("sealed base type", lambda d: d.type(base="System.String")),
    ("interface as its base", lambda d: d.type(base="System.IDisposable")),
    ("with no type arguments", lambda d: d.type(base=d.edits.own("Lower`1"))),
    ("may not access", lambda d: d.type(base=d.edits.own("ForHeirs", d.edits.own("Loaded")))),
    ("derives from itself", lambda d: d.rebase(d.type(base=0))),
    ("an abstract method: System.IO.Stream::", lambda d: d.stream(0)),
    ("interface, but has a base", lambda d: d.type(PUBLIC | INTERFACE | ABSTRACT)),
    ("interface, but is not abstract", lambda d: d.interface(0)),
    ("class among its interfaces", lambda d: d.type(interface=d.edits.own("Loaded"))),
    ("interface that does not exist", lambda d: d.type(interface="System.IAbsent")),
    ("IDisposable::Dispose", lambda d: d.method(OPEN, ACTION, "Dispose", d.disposable())),
    ("is an enum", lambda d: d.type(PUBLIC | SEALED, "System.Enum")),
    ("is a delegate", lambda d: d.type(PUBLIC | SEALED, "System.MulticastDelegate")),
    ("both sequential and explicit", lambda d: d.type(PUBLIC | 0x18)),
    ("no enclosing type", lambda d: d.type(NESTED)),
    ("variant", lambda d: d.edits.call("DefineGenericParam", d.type(), 0, 1, "T", 0, 0, OUT)),
    ("has HASTHIS", lambda d: d.method(signature=OF_INSTANCE)),
    ("lacks HASTHIS", lambda d: d.method(OPEN)),
    ("static and virtual", lambda d: d.method(OPEN | SHARED | VIRTUAL)),
    ("its type is not", lambda d: d.method(OPEN | VIRTUAL | NO_BODY, ACTION, code=None)),
    (
        "abstract, but is not virtual",
        lambda d: d.method(OPEN | NO_BODY, ACTION, owner=d.stream(), code=None),
    ),
    ("must return void", lambda d: d.method(OPEN, OF_INSTANCE, ".ctor")),
    ("must be static", lambda d: d.method(OPEN, ACTION, ".cctor")),
    ("constructor in an interface", lambda d: d.method(OPEN, ACTION, ".ctor", d.interface())),
    ("native code", lambda d: d.method(kind=1)),
    ("miRuntime", lambda d: d.method(kind=3, code=None)),
    ("miInternalCall", lambda d: d.use(d.method(kind=0x1000, code=None)), "SecurityException"),
    ("synchronized", lambda d: d.method(owner=d.struct(), kind=0x20)),
    ("overrides a final", lambda d: d.method(OPEN | VIRTUAL, ACTION, "Dispose", d.stream())),
    ("overrides a public", lambda d: d.method(PRIVATE | VIRTUAL, OF_INSTANCE, "GetHashCode")),
    ("MethodImpl", lambda d: d.override_explicitly(PRIVATE)),
    ("no DefinePinvokeMap", lambda d: d.pinvoke(None), "SecurityException"),
    ("no library", lambda d: d.pinvoke(library=0), "DllNotFoundException"),
    ("no entry point", lambda d: d.pinvoke(""), "EntryPointNotFoundException"),
    ("generic parameters", lambda d: d.generic([]), "BadImageFormatException"),
    ("access flags", lambda d: d.field(flags=7)),
    ("field of an interface", lambda d: d.field(owner=d.interface())),
    ("no offset", lambda d: d.field(owner=d.type(PUBLIC | EXPLICIT))),
    ("type parameter that", lambda d: d.field([VAR, 0])),
    ("a ref struct", lambda d: d.field(d.span(), OPEN | SHARED)),
    ("value type that does not exist", lambda d: d.field(d.named(VALUETYPE, "System.Absent"))),
    ("says VALUETYPE", lambda d: d.field(d.named(VALUETYPE, "System.Exception"))),
    ("contain itself", lambda d: d.contain_itself(OPEN)),
    ("is of a type that does not", lambda d: d.attribute(GOOD_VALUE, of="System.Absent")),
    (
        "constructor that does not",
        lambda d: d.attribute(GOOD_VALUE, [INT32]),
        "MissingMethodException",
    ),
    ("01 00", lambda d: d.attribute(GOOD_VALUE[2:]), "CustomAttributeFormatException"),
    ("too short", lambda d: d.attribute([1, 0, 9, 0, 0]), "CustomAttributeFormatException"),
    ("goes on after", lambda d: d.attribute([*GOOD_VALUE, 0]), "CustomAttributeFormatException"),
]
