"""The ways in which a method can fail, as C for the layer and as JSON for the harness.

    results                                   in results.api; rows are NAME = VALUE
    failures INTERFACE|... "CAUSE" [by KIND]  rows are METHOD...: RESULT [HOW]... when CONDITION...

KIND is the kind of injection that uses the rows, if that is not `failure`; or it is `request`, for
rows that only a test asks for. A row applies to a call only if all its conditions hold there. The
condition NAME is the layer's function cc_if_NAME. HOW is any of these:

    OUTPUT=VALUE     the runtime stores this there, as a C initializer; in an array, at its start
    OUTPUT[]=VALUE   it fills the array with this
    late             it fails at its end, and only if it was asked for an output that the row names.
                     The other outputs are as after a success, but for an OUTPUT=unset
    below ROOM       it fails late, as for a name too long for a buffer, if that has less than ROOM
    partway          it fails late, when it has delivered some of a stack's frames
    passing          the cause does not last, so a caller may try until it succeeds

Unless it fails late, an output that the row does not name is left as it was.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from declarations import c_function, c_parameter_type, c_type
from layer_tables import constant, initializer, shown_name
from table import Method, Table

_ON_REQUEST = "request"
_ALWAYS = "asked"
_CONDITIONS_THAT_CALL = {"admitted", "would_succeed"}


@dataclass
class Failure:
    interface: str
    method: Method
    kind: str
    cause: str
    result: str = ""
    conditions: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)
    late: bool = False
    partway: bool = False
    passing: bool = False
    below: int = 0


def _completed(failure: Failure, text: str) -> Failure:
    how, _, conditions = text.partition(" when ")
    failure.conditions = conditions.split()
    if not failure.conditions or (_ALWAYS in failure.conditions and failure.kind != _ON_REQUEST):
        raise ValueError(
            f"a failure needs a condition, after `when`: {failure.method.name}: {text}"
        )
    words = iter(how.split())
    failure.result = next(words)
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            failure.outputs[name] = value
        elif word in ("late", "passing"):
            setattr(failure, word, True)
        elif word == "partway":
            failure.late = failure.partway = True
        elif word == "below":
            failure.late, failure.below = True, int(next(words))
        else:
            raise ValueError(f"not part of a failure: {word}")
    return failure


def _failures(table: Table) -> Iterator[Failure]:
    for head, rows in table.failures:
        interfaces, cause, by = head.split('"')
        kind = by.removeprefix(" by ") or "failure"
        for interface in interfaces.strip().split("|"):
            methods = {method.name: method for method in table.interfaces[interface].methods}
            for names, _, text in (row.partition(": ") for row in rows):
                for name in names.split():
                    yield _completed(Failure(interface, methods[name], kind, cause), text)


def _index(method: Method, output: str) -> int:
    return [each.name if each.is_output else None for each in method.parameters].index(output)


def _output(method: Method, name: str, value: str) -> str:
    index = _index(method, name.removesuffix("[]"))
    kind = c_type(method.parameters[index].type)
    members: dict[str, object] = {"index": index, "size": f"sizeof({kind})"}
    if value != "unset":
        members["value"] = f"&({kind}){{{value}}}"
    return initializer(members | {"fills": int(name.endswith("[]"))})


def _caller(failure: Failure) -> str:
    return f"ask_{failure.interface}_{failure.method.name}"


def _caller_source(failure: Failure) -> list[str]:
    """Calls the runtime's own method, with the arguments in an array."""
    method, target = failure.method, f"({failure.interface}*)target"
    values = [f"({c_parameter_type(p)})arguments[{i}]" for i, p in enumerate(method.parameters)]
    return c_function(
        f"static HRESULT {_caller(failure)}(void* target, const uintptr_t* arguments)",
        [f"return ({target})->vtbl->{method.name}({', '.join([target, *values])});"],
    )


def _needs_caller(failure: Failure) -> bool:
    return not _CONDITIONS_THAT_CALL.isdisjoint(failure.conditions)


def _row(table: Table, failure: Failure) -> str:
    method = failure.method
    conditions = ", ".join(f"cc_if_{name}" for name in failure.conditions)
    members: dict[str, object] = {
        "activity": constant(method),
        "kind": f'"{failure.kind}"',
        "name": f'"{failure.result}"',
        "result": f"(HRESULT){table.results[failure.result]:#x}",
        "conditions": f"(cc_condition* const[]){{{conditions}, NULL}}",
        "late": int(failure.late),
        "partway": int(failure.partway),
        "passing": int(failure.passing),
        "output_count": len(failure.outputs),
    }
    if outputs := [_output(method, *pair) for pair in failure.outputs.items()]:
        members["outputs"] = f"(const cc_failure_output[]){{{', '.join(outputs)}}}"
    if _needs_caller(failure):
        members["ask"] = _caller(failure)
    if failure.below:
        members |= {"below": failure.below, "text": _index(method, "name")}
        members["length"] = _index(method, "length")
    return f"    {initializer(members)},"


def failure_table(table: Table) -> list[str]:
    """Part of layer/tables.c."""
    failures = list(_failures(table))
    callers = {_caller(each): each for each in failures if _needs_caller(each)}
    return [
        '#include "layer/inject/causes/conditions.h"',
        '#include "layer/inject/causes/metadata.h"',
        *(line for each in callers.values() for line in _caller_source(each)),
        "const cc_failure cc_failures[] = {",
        *(_row(table, failure) for failure in failures),
        "    {0}};",
    ]


def _effect(failure: Failure) -> str:
    if failure.partway:
        return "the innermost frames delivered"
    if failure.below:
        cut = "empty" if failure.result.startswith("E_") else "cut short"
        return f"`name` {cut}, and `length` above its room"
    named = [
        f"`{name}` {value if value == 'unset' else 'set to ' + value}"
        for name, value in failure.outputs.items()
    ]
    if named:
        return " and ".join(named)
    return "its outputs unset" if failure.method.has_outputs else ""


def failures_as_json(table: Table) -> list[dict[str, object]]:
    return [
        {
            "kind": failure.kind,
            "api": shown_name(failure.method),
            "result": failure.result,
            "value": table.results[failure.result],
            "effect": _effect(failure),
            "cause": failure.cause,
            "passing": failure.passing,
        }
        for failure in _failures(table)
    ]
