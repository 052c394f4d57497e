"""The ways in which a method can fail, as C for the layer and as JSON for the harness.

    results                         rows are NAME = VALUE
    failures INTERFACE|... "CAUSE"  rows are METHOD...: RESULT, then any of these

    OUTPUT=VALUE     the runtime stores this there, as a C initializer; in an array, at its start
    OUTPUT[]=VALUE   it fills the array with this
    late             it fails at its end, and only if it was asked for an output that the row names.
                     The other outputs are as after a success, but for an OUTPUT=unset
    below ROOM       it fails late, as for a name too long for a buffer, if that has less than ROOM
    passing          the cause does not last, so a caller may try until it succeeds
    in CALLBACK|...  it fails only there

Without `late` or `below`, an output that the row does not name is left as it was.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from declarations import c_type
from layer_tables import constant, initializer, shown_name
from table import Method, Table


@dataclass
class Failure:
    method: Method
    cause: str
    result: str
    outputs: dict[str, str] = field(default_factory=dict)
    late: bool = False
    passing: bool = False
    below: int = 0
    callbacks: list[str] = field(default_factory=list)


def _failure(method: Method, cause: str, text: str) -> Failure:
    words = iter(text.split())
    failure = Failure(method, cause, next(words))
    for word in words:
        name, equals, value = word.partition("=")
        if equals:
            failure.outputs[name] = value
        elif word in ("late", "passing"):
            setattr(failure, word, True)
        elif word == "below":
            failure.late, failure.below = True, int(next(words))
        elif word == "in":
            failure.callbacks = next(words).split("|")
        else:
            raise ValueError(f"not part of a failure: {word}")
    return failure


def _failures(table: Table) -> Iterator[Failure]:
    for head, rows in table.failures:
        interfaces, _, cause = head.partition(" ")
        for interface in interfaces.split("|"):
            methods = {method.name: method for method in table.interfaces[interface].methods}
            for names, _, text in (row.partition(": ") for row in rows):
                yield from (_failure(methods[n], cause.strip('"'), text) for n in names.split())


def _index(method: Method, output: str) -> int:
    return [each.name if each.is_output else None for each in method.parameters].index(output)


def _output(method: Method, name: str, value: str) -> str:
    index = _index(method, name.removesuffix("[]"))
    kind = c_type(method.parameters[index].type)
    members: dict[str, object] = {"index": index, "size": f"sizeof({kind})"}
    if value != "unset":
        members["value"] = f"&({kind}){{{value}}}"
    return initializer(members | {"fills": int(name.endswith("[]"))})


def _row(table: Table, failure: Failure) -> str:
    method = failure.method
    members: dict[str, object] = {
        "activity": constant(method),
        "name": f'"{failure.result}"',
        "result": f"(HRESULT){table.results[failure.result]:#x}",
        "late": int(failure.late),
        "passing": int(failure.passing),
        "output_count": len(failure.outputs),
        "callback_count": len(failure.callbacks),
    }
    if outputs := [_output(method, *pair) for pair in failure.outputs.items()]:
        members["outputs"] = f"(const cc_failure_output[]){{{', '.join(outputs)}}}"
    if callbacks := [f"CC_ON_{name}" for name in failure.callbacks]:
        members["callbacks"] = f"(const cc_activity[]){{{', '.join(callbacks)}}}"
    if failure.below:
        members |= {"below": failure.below, "text": _index(method, "name")}
        members["length"] = _index(method, "length")
    return f"    {initializer(members)},"


def failure_table(table: Table) -> list[str]:
    """Part of layer/tables.c."""
    rows = [_row(table, failure) for failure in _failures(table)]
    head = ['#include "layer/inject/failure_table.h"', "const cc_failure cc_failures[] = {"]
    return [*head, *rows, "    {0}};"]


def _effect(failure: Failure) -> str:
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
            "api": shown_name(failure.method),
            "result": failure.result,
            "value": table.results[failure.result],
            "effect": _effect(failure),
            "cause": failure.cause,
            "passing": failure.passing,
        }
        for failure in _failures(table)
    ]
