"""What each failure of each method means, as C for the layer.

    refusals INTERFACE|... METHOD...

starts a block. `*` stands for every wrapped interface, and is a wildcard in a method's name. @id is
the methods that take an ID, and @tested those that have a parameter with a final +. A row is one of

    RESULT|... [if CONDITION] -> answer
    RESULT|... [if CONDITION] -> RULE [error|warning] [bare]
        "CAUSE"
        "CURE"                      where the rule's own `fix` does not say enough

An `answer` is no finding. A CONDITION is C, and may use `request` and the method's parameters.
Without `error` or `warning`, a finding is an error only for a method that `does` something.
`bare` leaves the interface out of the message, as baselines have recorded it.
In a text, {NAME} is a parameter's value, or one of the words in layer/rules/call/wording.c.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from declarations import c_function, c_parameter_type
from layer_tables import WRAPPED, constant, initializer, is_id, rule_constant
from table import Method, Table

_ROW = re.compile(r"(\S+)(?: if (.+))? -> ([\w.-]+)(?: (error|warning))?( bare)?")


@dataclass
class Refusal:
    methods: list[Method]
    results: list[str]  # empty for any
    condition: str | None
    rule: str | None  # None for an ordinary answer
    severity: str | None
    bare: bool
    texts: list[str] = field(default_factory=list)


def _requests(table: Table, interfaces: str) -> list[Method]:
    names = WRAPPED.values() if interfaces == "*" else interfaces.split("|")
    methods = (method for name in names for method in table.interfaces[name].methods)
    return [
        method
        for method in dict.fromkeys(methods)
        if method.result == "HRESULT" and (interfaces == "*" or method.owner != "IUnknown")
    ]


def _fits(method: Method, pattern: str) -> bool:
    inputs = [each for each in method.parameters if not each.is_output and not each.count]
    groups = {
        "@id": any(is_id(each) and not each.may_be_zero for each in inputs),
        "@tested": any(each.tested for each in method.parameters),
    }
    return groups.get(pattern, fnmatchcase(method.name, pattern))


def _chosen(table: Table, head: str) -> list[Method]:
    interfaces, *patterns = head.split()
    requests = _requests(table, interfaces)
    for pattern in patterns:
        if not any(_fits(method, pattern) for method in requests):
            raise ValueError(f"{interfaces} has no method {pattern}")
    return [method for method in requests if any(_fits(method, each) for each in patterns)]


def _refusals(table: Table) -> list[Refusal]:
    found: list[Refusal] = []
    for head, rows in table.refusals:
        methods = _chosen(table, head)
        for row in rows:
            if row.startswith('"'):
                found[-1].texts.append(row.strip('"'))
            elif match := _ROW.fullmatch(row):
                results = [] if match[1] == "*" else match[1].split("|")
                rule = None if match[3] == "answer" else match[3]
                found.append(Refusal(methods, results, match[2], rule, match[4], bool(match[5])))
            else:
                raise ValueError(f"not a refusal: {row}")
    return found


def _locals(method: Method, condition: str) -> list[str]:
    used = set(re.findall(r"\w+", condition))
    return [
        f"{c_parameter_type(each)} {each.name} = "
        f"({c_parameter_type(each)})request->arguments[{index}];"
        for index, each in enumerate(method.parameters)
        if each.name in used
    ]


def _row(table: Table, name: str, refusal: Refusal, declared: list[str]) -> Iterator[str]:
    results = [f"(HRESULT){table.results[each]:#x}" for each in refusal.results]
    members: dict[str, object] = {"results": f"(const HRESULT[]){{{', '.join([*results, '0'])}}}"}
    if refusal.condition:
        members["applies"] = f"{name}_applies"
        yield from c_function(
            f"static bool {name}_applies(const cc_call *request)",
            ["(void)request;", *declared, f"return {refusal.condition};"],
        )
    if bool(refusal.rule) != bool(refusal.texts):
        raise ValueError(f"a rule needs a cause, and an answer has none: {refusal.results}")
    if refusal.rule:
        members |= {
            "rule": rule_constant(refusal.rule),
            "harm": f"CC_HARM_{(refusal.severity or 'if_action').upper()}",
            "bare": int(refusal.bare),
            "text": json.dumps("\n".join(refusal.texts)),
        }
    yield f"static const cc_refusal {name} = {initializer(members)};"


def refusal_table(table: Table) -> list[str]:
    """Part of layer/tables.c."""
    lines = ['#include "layer/rules/call/circumstances.h"', '#include "layer/rules/call/table.h"']
    rows: dict[Method, list[str]] = {}
    rules: dict[Method, dict[str, None]] = {}
    for number, refusal in enumerate(_refusals(table)):
        # Methods share a row unless the parameters of its condition are in other places.
        variants: dict[tuple[str, ...], str] = {}
        for method in refusal.methods:
            declared = _locals(method, refusal.condition or "")
            if tuple(declared) not in variants:
                name = variants[tuple(declared)] = f"refusal_{number}_{len(variants)}"
                lines += _row(table, name, refusal, declared)
            rows.setdefault(method, []).append(f"&{variants[tuple(declared)]}")
            if refusal.rule:
                rules.setdefault(method, {})[rule_constant(refusal.rule)] = None

    lines.append("const cc_refusal_list cc_refusals[CC_METHOD_COUNT] = {")
    for method, own in rows.items():
        members = {
            "rows": f"(const cc_refusal *const[]){{{', '.join(own)}, NULL}}",
            "rules": f"(const cc_rule[]){{{', '.join(rules[method])}, CC_RULE_COUNT}}",
        }
        lines.append(f"    [{constant(method)}] = {initializer(members)},")
    lines += ["};", "const cc_named_value cc_failure_names[] = {"]
    lines += [f'    {{"{name}", {value:#x}}},' for name, value in table.results.items()]
    lines += ["    {0}};", "const cc_named_value cc_flag_names[] = {"]
    flags = table.enumerations["COR_PRF_MONITOR"]
    lines += [f'    {{"{flags.prefix}{name}", {bit:#x}}},' for name, bit in flags.members.items()]
    return [*lines, "    {0}};"]
