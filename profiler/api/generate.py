"""Writes everything that is derived from the API table: generate.py BUILD_DIRECTORY."""

import sys
from pathlib import Path

from declarations import api_header
from event_tables import api_json, event_numbers, event_types
from failures import failure_table
from forwarders import forwarders
from layer_tables import layer_header, layer_tables
from loggers import logger_header, logger_source, reference_vtable
from table import read_table

from refusals import refusal_table

_BANNER = "/* Generated from the API table in profiler/api. Do not edit. */"
_C_FILES = {
    "api/api.h": api_header,
    "trace/event_id.h": event_numbers,
    "trace/event_types.c": event_types,
    "log/events.h": logger_header,
    "log/events.c": logger_source,
    "reference/vtable.c": reference_vtable,
    "layer/tables.h": layer_header,
    "layer/tables.c": lambda table: (
        layer_tables(table) + failure_table(table) + refusal_table(table)
    ),
    "layer/forwarders.c": forwarders,
}


def main(build: Path) -> None:
    table = read_table(Path(__file__).parent)
    for name, make in _C_FILES.items():
        path = build / "generated" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join([_BANNER, *make(table), ""]), encoding="utf-8")
    (build / "api.json").write_text(api_json(table) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
