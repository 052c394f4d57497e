"""The layer's tables: what it counts, and what each parameter of each method means."""

import configparser
import re
from collections.abc import Mapping
from pathlib import Path

from declarations import c_type
from fields import NAMED_IDS
from table import Method, Parameter, Table

# The interfaces that the layer wraps. Each stands for its older versions too.
WRAPPED = {
    "INFO": "ICorProfilerInfo15",
    "CONTROL": "ICorProfilerFunctionControl",
    "ALLOCATOR": "IMethodMalloc",
    "FUNCTIONS": "ICorProfilerFunctionEnum",
    "METHODS": "ICorProfilerMethodEnum",
    "MODULES": "ICorProfilerModuleEnum",
    "OBJECTS": "ICorProfilerObjectEnum",
    "THREADS": "ICorProfilerThreadEnum",
    "IMPORT": "IMetaDataImport2",
    "EMIT": "IMetaDataEmit2",
    "ASSEMBLY_IMPORT": "IMetaDataAssemblyImport",
    "ASSEMBLY_EMIT": "IMetaDataAssemblyEmit",
}

_MEANINGS = {name: kind for name, kind in NAMED_IDS.items() if name != "ProviderID"} | {
    "ObjectHandleID": "HANDLE",
    "ObjectID": "OBJECT",
    "FrameInfo": "FRAME_INFO",
    "HookInfo": "HOOK_INFO",
    # Structs that start with an ID.
    "COR_PRF_FUNCTION": "FUNCTION",
    "COR_PRF_METHOD": "MODULE",
}
_IDS = set(_MEANINGS.values())
# Pointers that the runtime does not read through, or not always.
_OPAQUE_POINTERS = ("void*", "const void*")


def _rules() -> configparser.ConfigParser:
    rules = configparser.ConfigParser(interpolation=None)
    rules.read(sorted(Path(__file__).parent.parent.glob("layer/rules/*.ini")), encoding="utf-8")
    return rules


def rule_constant(rule: str) -> str:
    return "CC_RULE_" + re.sub(r"\W", "_", rule)


def is_id(parameter: Parameter) -> bool:
    return parameter.type in _MEANINGS and parameter.type.endswith("ID")


def _names_target(parameter: Parameter) -> bool:
    return not parameter.is_output and (is_id(parameter) or parameter.type.startswith("md"))


def _family(method: Method) -> str:
    return method.owner.rstrip("0123456789")


def constant(method: Method) -> str:
    """The method's member of cc_activity."""
    if not method.owner or _family(method) == "ICorProfilerCallback":
        return f"CC_ON_{method.name}"
    return f"CC_API_{_family(method).removeprefix('ICorProfiler')}_{method.name}"


def shown_name(method: Method) -> str:
    """How findings and the summary name the method."""
    is_callback = constant(method).startswith("CC_ON_")
    return method.name if is_callback else f"{_family(method)}::{method.name}"


def _methods(table: Table) -> list[Method]:
    wrapped = (method for name in WRAPPED.values() for method in table.interfaces[name].methods)
    functions = [function for function in table.functions if not function.name.startswith("Direct")]
    return [*table.callbacks, *functions, *dict.fromkeys(wrapped)]


def _versions(table: Table, interface: str) -> list[str]:
    owners = dict.fromkeys(method.owner for method in table.interfaces[interface].methods)
    return [owner for owner in owners if owner != "IUnknown"]


def layer_header(table: Table) -> list[str]:
    methods, rules = _methods(table), _rules().sections()
    return [
        "#pragma once",
        "typedef enum cc_activity {",
        *(f"    {constant(method)}," for method in methods),
        "    CC_METHOD_COUNT",
        "} cc_activity;",
        "typedef enum cc_rule {",
        *(f"    {rule_constant(rule)}," for rule in rules),
        "    CC_RULE_COUNT",
        "} cc_rule;",
        "typedef enum cc_wrapped {",
        *(f"    CC_WRAPPED_{key}," for key in WRAPPED),
        "    CC_WRAPPED_COUNT",
        "} cc_wrapped;",
        f"#define CC_MAX_ARGUMENTS {max(len(method.parameters) for method in methods)}",
    ]


def _meaning(table: Table, method: Method, parameter: Parameter) -> str:
    base = parameter.type.removesuffix("*")
    names = [each.name for each in method.parameters]
    if parameter.type in _MEANINGS:
        return _MEANINGS[parameter.type]
    if parameter.name == "cursor" and parameter.is_output:
        return "CURSOR"
    if parameter.type == "void*" and parameter.is_output and "iid" in names:
        return "INTERFACE"
    if base in table.interfaces and not parameter.count:
        return "INTERFACE"
    return "NOTHING"


def initializer(members: Mapping[str, object]) -> str:
    return "{" + ", ".join(f".{key} = {value}" for key, value in members.items()) + "}"


def _stride(method: Method, parameter: Parameter, meaning: str) -> str:
    by_address = parameter.is_output or parameter.count is not None
    is_callback = constant(method).startswith("CC_ON_")
    if meaning in _IDS or (by_address and (is_callback or _names_target(parameter))):
        return f"sizeof({c_type(parameter.type)})"
    return "sizeof(GUID)" if parameter.type == "const GUID*" else "0"


def _parameter(table: Table, method: Method, parameter: Parameter) -> str:
    names = [each.name for each in method.parameters]
    meaning = _meaning(table, method, parameter)
    by_address = parameter.is_output or parameter.count is not None
    is_pointer = by_address or (
        parameter.type.endswith("*") and parameter.type not in _OPAQUE_POINTERS
    )
    members = {
        "name": f'"{parameter.name}"',
        "meaning": f"CC_MEANS_{meaning}",
        "life": f"CC_{parameter.role.upper()}"
        if parameter.role in ("early", "born", "dead")
        else "CC_LIVE",
        "is_pointer": int(is_pointer),
        "is_output": int(parameter.is_output),
        "required": int(parameter.required),
        "tested": int(parameter.tested),
        "may_be_zero": int(parameter.may_be_zero),
        "names_target": int(_names_target(parameter)),
        "length": names.index(parameter.count) if parameter.count else -1,
        "filled": names.index("count") if parameter.is_output and "count" in names else -1,
        "stride": _stride(method, parameter, meaning),
    }
    if meaning == "INTERFACE" and parameter.is_output:
        if "iid" in names:
            members["iid_from"] = names.index("iid")
        else:
            members["iid"] = f"&IID_{parameter.type.removesuffix('*')}"
    return initializer(members)


def _meanings(table: Table, method: Method, *, outputs: bool) -> str:
    chosen = (each for each in method.parameters if each.is_output == outputs)
    meanings = sorted({_meaning(table, method, each) for each in chosen})
    return " | ".join(f"CC_MEANING({meaning})" for meaning in meanings) or "0"


def _wrapped_as(table: Table, method: Method) -> str:
    keys = (key for key, newest in WRAPPED.items() if method.owner in _versions(table, newest))
    return f"CC_WRAPPED_{next(keys, 'COUNT')}"


def _goal(table: Table, method: Method) -> str:
    if not method.goal:
        return constant(method)
    return constant(next(each for each in _methods(table) if each.goal == method.goal))


def _method(table: Table, method: Method) -> list[str]:
    names = [parameter.name for parameter in method.parameters]
    parameters = ",\n        ".join(_parameter(table, method, each) for each in method.parameters)
    members = {
        "name": f'"{shown_name(method)}"',
        "is_api": int(constant(method).startswith("CC_API_")),
        "interface": _wrapped_as(table, method),
        "slot": method.number,
        "is_action": int(bool(method.goal)),
        "goal": _goal(table, method),
        "flags": method.c_flags,
        "status": names.index("status") if "status" in names else -1,
        "inputs": _meanings(table, method, outputs=False),
        "outputs": _meanings(table, method, outputs=True),
        "parameter_count": len(names),
        "parameters": f"(const cc_parameter[]){{\n        {parameters}}}" if names else "NULL",
    }
    return [f"    [{constant(method)}] = {initializer(members)},"]


def layer_tables(table: Table) -> list[str]:
    rules = _rules()
    lines = ['#include "layer/core/method.h"', "const cc_method cc_methods[CC_METHOD_COUNT] = {"]
    for method in _methods(table):
        lines += _method(table, method)
    lines += ["};", "const cc_rule_entry cc_rules[CC_RULE_COUNT] = {"]
    lines += [
        f'    {{"{rule}", {int(rules[rule]["severity"] == "error")}}},' for rule in rules.sections()
    ]
    lines += ["};", "const cc_wrapped_iid cc_wrapped_iids[] = {"]
    for key, interface in WRAPPED.items():
        lines += [f"    {{&IID_{name}, CC_WRAPPED_{key}}}," for name in _versions(table, interface)]
    return [*lines, "    {0}};"]
