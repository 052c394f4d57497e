"""The events as data: C tables for the trace reader, and JSON for the harness."""

import json

from failures import failures_as_json
from fields import Field, fields_of
from table import Table


def event_numbers(table: Table) -> list[str]:
    return [
        "#pragma once",
        "typedef enum cc_event_id {",
        *(f"    CC_EVENT_{event.name} = {event.number}," for event in table.events),
        f"    CC_EVENT_LIMIT = {max(event.number for event in table.events) + 1}",
        "} cc_event_id;",
        f"#define CC_MAX_FIELDS {max(len(fields_of(table, event)) for event in table.events)}",
    ]


def _field_type(field: Field) -> str:
    members = f"members_of_{field.parameter.type}" if field.kind in ("ENUM", "FLAGS") else "NULL"
    is_array = str(field.is_array).lower()
    return f'{{"{field.parameter.name}", CC_FIELD_{field.kind}, {is_array}, {members}}}'


def event_types(table: Table) -> list[str]:
    lines = ['#include "trace/event.h"']
    logged = {parameter.type for event in table.events for parameter in event.parameters}
    for name, enumeration in table.enumerations.items():
        if name in logged:
            lines.append(f"static const cc_member members_of_{name}[] = {{")
            lines += [f'    {{"{key}", {value:#x}}},' for key, value in enumeration.members.items()]
            lines.append("    {0}};")
    lines.append("const cc_event_type cc_event_types[CC_EVENT_LIMIT] = {")
    for event in table.events:
        fields = [_field_type(field) for field in fields_of(table, event)]
        listed = ", ".join(fields) or "{0}"
        lines.append(f'    [{event.number}] = {{"{event.name}", {len(fields)}, {{{listed}}}}},')
    return [*lines, "};"]


def api_json(table: Table) -> str:
    callbacks = [
        {
            "name": callback.name,
            "interface": callback.owner,
            "arguments": [field.parameter.name for field in fields_of(table, callback)],
            "never_issued": callback.never,
            "windows_only": callback.windows_only,
        }
        for callback in table.callbacks
    ]
    flags = table.enumerations["COR_PRF_MONITOR"].members
    failures = failures_as_json(table)
    names = {method.name for each in table.interfaces.values() for method in each.methods}
    requests = sorted(names - {callback.name for callback in table.callbacks})
    facts = {"callbacks": callbacks, "flags": flags, "failures": failures, "requests": requests}
    events = {
        event.name: [f.parameter.name for f in fields_of(table, event) if f.kind != "LISTING"]
        for event in table.events
    }
    return json.dumps(facts | {"events": events}, indent=1)
