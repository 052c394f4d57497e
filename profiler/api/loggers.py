"""C code for each event: a function that logs it and, for a callback, the reference's entry."""

from declarations import c_function, c_parameters
from fields import NAMED_IDS, Field, fields_of
from table import Method, Table

# Written by the trace writer itself.
_NOT_LOGGED = {
    "Name",
    "ThreadBound",
    "CounterMeaning",
    "FunctionRoles",
    "Reordered",
    "FunctionEnter3",
    "FunctionLeave3",
    "FunctionTailcall3",
}

_FIRST_STATEMENTS = {
    "RuntimeThreadSuspended": ["if (cc_put_off_suspension(thread))", "    return;"],
    "RuntimeThreadResumed": ["cc_log_put_off_suspension();"],
}


def _logged_events(table: Table) -> list[Method]:
    return [event for event in table.events if event.name not in _NOT_LOGGED]


def _life(event: Method, field: Field) -> str:
    role = field.parameter.role
    if role == "born" and any(parameter.name == "status" for parameter in event.parameters):
        return "SUCCEEDED(status) ? CC_BORN : CC_DEAD"
    return f"CC_{role.upper()}" if role in ("early", "born", "dead") else "CC_LIVE"


def _put(event: Method, field: Field, value: str) -> str:
    parameter = field.parameter
    if field.writer == "id":
        value = f"CC_ID_{NAMED_IDS[parameter.type]}, {value}, {_life(event, field)}"
    elif field.writer == "handle":
        value = f"{value}, {_life(event, field)}, {'object' if parameter.role == 'born' else 0}"
    elif field.writer == "method":
        value = f"module, {value}"
    elif field.writer in ("bytes", "utf16"):
        value = f"{value}, {parameter.count}"
    return f"cc_put_{field.writer}(&record.bytes, {value});"


def _field_statements(event: Method, field: Field) -> list[str]:
    name = field.parameter.name
    if not field.is_array:
        return [_put(event, field, f"*{name}" if field.parameter.is_output else name)]
    return [
        f"size_t {name}_count = {name} ? (size_t){field.parameter.count} : 0;",
        f"cc_put_number(&record.bytes, {name}_count);",
        f"for (size_t i = 0; i < {name}_count; i++)",
        "    " + _put(event, field, f"{name}[i]"),
    ]


def _logger_head(event: Method) -> str:
    return f"void cc_log_{event.name}({c_parameters(event)})"


def logger_header(table: Table) -> list[str]:
    heads = [f"{_logger_head(event)};" for event in _logged_events(table)]
    return ["#pragma once", '#include "api/api.h"', *heads]


def logger_source(table: Table) -> list[str]:
    lines = [f'#include "log/{name}.h"' for name in ("events", "record", "stopped_thread")]
    for event in _logged_events(table):
        statements = [*_FIRST_STATEMENTS.get(event.name, ())]
        statements += ["cc_record record;", "cc_record_begin(&record);"]
        # Even a record that nobody asked for is built, since that keeps the names up to date.
        for field in fields_of(table, event):
            statements += _field_statements(event, field)
        statements.append(f"cc_record_end(&record, CC_EVENT_{event.name}, {event.c_flags});")
        lines += c_function(_logger_head(event), statements)
    return lines


def _entry(table: Table, callback: Method) -> list[str]:
    name, names = callback.name, [parameter.name for parameter in callback.parameters]
    log = f"cc_log_{name}({', '.join(names)});"
    arguments = ", ".join(["self", *names])
    handle = f"HRESULT answer = cc_handlers.{name} ? cc_handlers.{name}({arguments}) : S_OK;"
    # A callback that asks a question is logged with its answer.
    return c_function(
        f"static HRESULT on_{name}({c_parameters(callback, table.profiler.name)})",
        [
            f"cc_visit visit = cc_visit_begin(CC_EVENT_{name});",
            "cc_introduce_thread();",
            *([handle, log] if callback.has_outputs else [log, handle]),
            "cc_visit_end(visit);",
            "return answer;",
        ],
    )


def reference_vtable(table: Table) -> list[str]:
    headers = ("log/catch_up", "log/events", "log/visit", "reference/callbacks")
    lines = [f'#include "{path}.h"' for path in headers]
    for callback in table.callbacks:
        lines += _entry(table, callback)
    return [
        *lines,
        f"const {table.profiler.name}Vtbl cc_callbacks = {{",
        "    cc_profiler_query_interface,",
        "    cc_profiler_count_reference, cc_profiler_count_reference,",
        *(f"    on_{callback.name}," for callback in table.callbacks),
        "};",
    ]
