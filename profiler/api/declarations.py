"""The API table as C declarations: constants, function types, vtables and IIDs."""

from table import Enumeration, Interface, Method, Parameter, Table

_C_TYPES = {
    "u8": "uint8_t",
    "u16": "uint16_t",
    "u32": "uint32_t",
    "u64": "uint64_t",
    "i32": "int32_t",
    "usize": "uintptr_t",
    "Symbol": "uint32_t",
    "Listing": "const char*",
}


def c_type(spelled: str) -> str:
    base = spelled.removeprefix("const ").removesuffix("*")
    return spelled.replace(base, _C_TYPES.get(base, base))


def c_parameter_type(parameter: Parameter) -> str:
    constant = "const " if parameter.count and not parameter.is_output else ""
    pointer = "*" if parameter.count or parameter.is_output else ""
    return f"{constant}{c_type(parameter.type)}{pointer}"


def c_parameters(method: Method, receiver: str | None = None) -> str:
    first = [f"{receiver}* self"] if receiver else []
    rest = [f"{c_parameter_type(each)} {each.name}" for each in method.parameters]
    return ", ".join(first + rest) or "void"


def c_function(head: str, statements: list[str]) -> list[str]:
    return [head, "{", *(f"    {statement}" for statement in statements), "}"]


def _enumeration(enumeration: Enumeration) -> list[str]:
    bits = 64 if enumeration.kind == "mask" else 32
    return [f"typedef uint{bits}_t {enumeration.name};"] + [
        f"#define {enumeration.prefix}{member} UINT{bits}_C({value:#x})"
        for member, value in enumeration.members.items()
    ]


def _interface(interface: Interface) -> list[str]:
    name = interface.name
    first, second, third, *rest = interface.iid.split("-")
    tail = ", ".join(f"{byte:#x}" for byte in bytes.fromhex("".join(rest)))
    return [
        f"static const GUID IID_{name} = {{0x{first}, 0x{second}, 0x{third}, {{{tail}}}}};",
        f"typedef struct {name}Vtbl {{",
        *(
            f"    {c_type(method.result)} (*{method.name})({c_parameters(method, name)});"
            for method in interface.methods
        ),
        f"}} {name}Vtbl;",
        f"struct {name} {{ const {name}Vtbl* vtbl; }};",
    ]


def api_header(table: Table) -> list[str]:
    lines = ["#pragma once", '#include "api/types.h"']
    for enumeration in table.enumerations.values():
        lines += _enumeration(enumeration)
    lines += [f"typedef struct {name} {name};" for name in [*table.interfaces, *table.opaque]]
    lines += [
        f"typedef {c_type(function.result)} {function.name}({c_parameters(function)});"
        for function in table.functions
    ]
    for interface in table.interfaces.values():
        lines += _interface(interface)
    versions = dict.fromkeys(method.owner for method in table.profiler.methods)
    lines.append("#define CC_CALLBACK_IIDS " + ", ".join(f"&IID_{name}" for name in versions))
    return lines
