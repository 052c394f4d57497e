"""What holds for the layer's source: its folders, their dependencies, and what its parts forget."""

import graphlib
import re
from pathlib import Path

import pytest

from corcheck.product import layout

LAYER = layout.ROOT / "profiler/layer"
# What each folder may use, besides itself. "." is library.c, which holds the entry points.
USES = {
    "core": set(),
    ".": {"core"},
    "state": {"core"},
    "rules": {"core", "state"},
    "watch": {"core", "state"},
    "inject": {"core", "state", "watch"},
    "inherit": set(),
}
# An injector's plan lasts as long as the process, and the core carries the others across an attach.
# What the watch knows of, such as blocks and descriptors, outlasts an attachment too.
FORGETTING = set(USES) - {"core", ".", "inject", "inherit", "watch"}
MOST_SOURCES = 20

_COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.S)
_INCLUDE = re.compile(r'^#include "layer/([\w/]+)\.h"', re.M)
_PUBLIC_DEFINITION = re.compile(r"^(?!static|typedef|#)\w[\w *]*?\b(cc_\w+) ?[(\[=;]", re.M)
_STATIC = re.compile(r"\bstatic\s([^;(]*);")
_MEMBERS_SIZE_OR_VALUE = re.compile(r"(?<=struct )\{[^{}]*\}|\[[^\[\]]*\]|\s=\s[^;]*")


def code_of(file):
    return _COMMENT_OR_STRING.sub("", file.read_text())


def unit_of(file):
    """A header, its source file, and its sources for each system and C library are one unit."""
    return file.relative_to(LAYER).with_name(re.sub(r"_(glibc|musl|linux|windows)$", "", file.stem))


def folder_of(unit):
    return unit.parts[0] if len(unit.parts) > 1 else "."


@pytest.fixture(scope="module")
def uses():
    """For each unit, the others whose header it includes or whose function or variable it names."""
    files = sorted(LAYER.rglob("*.[ch]"))
    homes = {
        name: unit_of(file)
        for file in files
        if file.suffix == ".c"
        for name in _PUBLIC_DEFINITION.findall(code_of(file))
    }
    assert homes["cc_report"] == Path("core/report")
    graph = {unit_of(file): set() for file in files}
    for file in files:
        used = {Path(name) for name in _INCLUDE.findall(file.read_text())}
        used |= {homes[name] for name in re.findall(r"\w+", code_of(file)) if name in homes}
        graph[unit_of(file)] |= (used & graph.keys()) - {unit_of(file)}
    return graph


def test_folders_depend_one_way(uses):
    assert {folder_of(unit) for unit in uses} == set(USES)
    upward = [
        f"{unit} uses {other}"
        for unit, others in uses.items()
        for other in others
        if folder_of(other) not in USES[folder_of(unit)] | {folder_of(unit)}
    ]
    assert upward == []


def test_no_files_form_a_cycle(uses):
    graphlib.TopologicalSorter(uses).prepare()  # the error lists the files of a cycle


def test_the_core_and_the_trackers_name_no_rule():
    files = [LAYER / "library.c", *LAYER.glob("core/*"), *LAYER.glob("state/**/*.[ch]")]
    assert [file.name for file in files if re.search(r"CC_RULE_[a-z]", code_of(file))] == []


def test_no_folder_is_crowded():
    folders = [path for path in LAYER.rglob("*") if path.is_dir()]
    assert [each.name for each in folders if len(list(each.glob("*.c"))) > MOST_SOURCES] == []


def variables_to_forget(code):
    """The static variables that are not constants, locks, or marked as lasting."""
    for declaration in _STATIC.findall(_MEMBERS_SIZE_OR_VALUE.sub("", code)):
        is_constant = re.search(r"\bconst\b[^*]*$", declaration)
        if not is_constant and not re.search(r"\b(cc_lock|CC_LASTING)\b", declaration):
            yield from (re.findall(r"\w+", each)[-1] for each in declaration.split(","))


@pytest.mark.parametrize("folder", sorted(FORGETTING))
def test_each_part_forgets_all_that_it_knew_of_an_attachment(folder):
    kept = []
    for file in sorted((LAYER / folder).rglob("*.c")):
        code = code_of(file)
        forget = re.search(r"^static void forget\(void\)\n\{(.*?)^\}", code, re.M | re.S)
        is_registered = forget and re.search(r"CC_REGISTER_PART\(\s*forget\b", code)
        cleared = set(re.findall(r"\w+", forget[1])) if is_registered else set()
        kept += [
            f"{file.name}: {name}" for name in variables_to_forget(code) if name not in cleared
        ]
    assert kept == []
