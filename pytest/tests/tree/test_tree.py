"""What holds for the source tree and the manual as a whole."""

import re

import pytest

from corcheck.product import layout

# What each directory of C may include, besides itself. docs/architecture.md says why.
BELOW = {"api", "base", "os", "asm"}
USES = {
    "base": set(),
    "api": {"base"},
    "os": {"base", "asm"},
    "hooks": {"asm"},
    "host": {"api", "base", "os"},
    "sanitizing": {"os"},
    "il": {"base"},
    "trace": {"api", "base", "os"},
    "log": BELOW | {"trace", "il"},
    "layer": BELOW | {"trace", "il", "log"},
    "reference": BELOW | {"trace", "il", "log"},
    "faults": BELOW | {"trace", "il", "log", "reference"},
    "minimal": {"api", "os"},
    "repro": BELOW | {"trace", "minimal"},
}
PAGES = [layout.ROOT / "README.md", *sorted((layout.ROOT / "docs").rglob("*.md"))]


def test_dependencies_run_one_way():
    directories = {path.name for path in (layout.ROOT / "profiler").iterdir() if path.is_dir()}
    assert directories == {*USES, "tests", "bench"}
    for directory, allowed in USES.items():
        for file in (layout.ROOT / "profiler" / directory).rglob("*.[ch]"):
            used = set(re.findall(r'^#include "(?:\.\./)*(\w+)/', file.read_text(), re.M))
            assert used <= allowed | {directory}, file


def test_only_os_and_asm_know_windows():
    knowing = re.compile(r"^ *# *(include <(windows|winternl)\.h>|(el)?if.*_WIN(32|64))", re.M)
    top = layout.ROOT / "profiler"
    sources = [file for file in top.rglob("*") if file.suffix in (".c", ".cpp", ".h")]
    found = {file.relative_to(top).parts[0] for file in sources if knowing.search(file.read_text())}
    assert found - {"tests"} == {"os"}


def anchors(page):
    titles = re.findall(r"^#+ (.+)$", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(layout.ROOT)})" not in readme
    ] == []
