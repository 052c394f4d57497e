"""How an event's parameters become the fields of its trace record.

The writer's and the reader's tables are both made from this, so they cannot disagree.
"""

from dataclasses import dataclass

from table import Method, Parameter, Table

NAMED_IDS = {
    "AppDomainID": "DOMAIN",
    "AssemblyID": "ASSEMBLY",
    "ModuleID": "MODULE",
    "ClassID": "CLASS",
    "FunctionID": "FUNCTION",
    "ProviderID": "PROVIDER",
    "ThreadID": "THREAD",
}

# A type's kind of field (see trace/event.h), and the cc_put_ function that writes one value.
_SCALARS = {
    "Nanoseconds": ("VOLATILE", "number"),
    "u32": ("NUMBER", "number"),
    "i32": ("NUMBER", "number"),
    "usize": ("NUMBER", "number"),
    "BOOL": ("BOOL", "bool"),
    "HRESULT": ("STATUS", "status"),
    "ReJITID": ("VOLATILE", "number"),
    "Duration": ("VOLATILE", "number"),
    "OSThreadID": ("OS_THREAD", "number"),
    "Address": ("ADDRESS", "number"),
    "RootID": ("ADDRESS", "number"),
    "void*": ("ADDRESS", "pointer"),
    "Symbol": ("SYMBOL", "number"),
    "mdMethodDef": ("SYMBOL", "method"),
    "ObjectID": ("OBJECT", "object"),
    "GCHandleID": ("OBJECT", "handle"),
    "CodeAddress": ("OBJECT", "code"),
    "const GUID*": ("GUID", "guid"),
    "const char*": ("TEXT", "text"),
    "const WCHAR*": ("TEXT", "utf16z"),
    "Listing": ("LISTING", "text"),
}
# Arrays that are one value.
_STRINGS = {"u8": ("BYTES", "bytes"), "WCHAR": ("TEXT", "utf16")}


@dataclass(frozen=True)
class Field:
    parameter: Parameter
    kind: str
    writer: str
    is_array: bool


def _field(table: Table, event: Method, parameter: Parameter) -> Field:
    spelled, is_array = parameter.type, parameter.count is not None
    if is_array and spelled in _STRINGS:
        return Field(parameter, *_STRINGS[spelled], is_array=False)
    if spelled in table.enumerations:
        kind = "ENUM" if table.enumerations[spelled].kind == "enum" else "FLAGS"
        return Field(parameter, kind, "number", is_array)
    if spelled in NAMED_IDS:
        return Field(parameter, "THREAD" if spelled == "ThreadID" else "SYMBOL", "id", is_array)
    # Objects in a batch may be in mid-move, and one that comes with its class needs no look-up.
    has_class = any(other.type == "ClassID" for other in event.parameters)
    if spelled in ("ObjectID", "GCHandleID") and (is_array or has_class):
        return Field(parameter, "ADDRESS", "number", is_array)
    if spelled.removesuffix("*") in [*table.interfaces, *table.opaque]:
        return Field(parameter, "ADDRESS", "pointer", is_array)
    return Field(parameter, *_SCALARS[spelled], is_array=is_array)


def fields_of(table: Table, event: Method) -> list[Field]:
    """Every parameter but the lengths of arrays, which the arrays carry."""
    lengths = {parameter.count for parameter in event.parameters}
    return [_field(table, event, each) for each in event.parameters if each.name not in lengths]
