"""The heap map, held against what the app itself knows, for each kind of collector."""

import html
import json
import os
import re

import pytest

from corcheck.product import layout
from support import Shell, runtime

SEGMENTS = {"DOTNET_GCName": "libclrgc.so"}
SERVER = {"DOTNET_gcServer": "1", "DOTNET_GCHeapCount": "2", "DOTNET_GCDynamicAdaptationMode": "0"}
COLLECTORS = {
    "workstation regions": {},
    "workstation segments": SEGMENTS,
    "server regions": SERVER,
    "server segments": SERVER | SEGMENTS,
}


@pytest.fixture(params=COLLECTORS)
def collector(request):
    if "server" in request.param and len(os.sched_getaffinity(0)) < 2:
        pytest.skip("server GC needs two cores")
    return request.param


def record(shell, app, collector="workstation regions", events="heap", more=()):
    """Returns what the app told, as lists by name."""
    settings = [f"{name}={value}" for name, value in COLLECTORS[collector].items()]
    command = ["env", *settings, *more, *runtime().command(layout.RUNNER, app)]
    ran = shell.record("--deterministic", "--events", events, "--", *command)
    assert (ran.status, ran.json["app_exit"], ran.json["errors"]) == (0, 0, []), ran
    facts = {}
    for fact in (json.loads(line) for line in ran.out.splitlines() if line.startswith("{")):
        facts.setdefault(fact["name"], []).append(fact)
    return facts


def show(shell, *arguments, trace="trace"):
    return shell.corcheck("show", trace, "--format", "heap", *arguments)


def heap_map(shell, *arguments):
    ran = show(shell, "--json", "report.json", *arguments)
    assert (ran.status, ran.err) == (0, "")
    assert (ran.json["unplaced"], ran.json["unsized"]) == (0, 0)
    return ran.json


def room(run):
    return run["free"] if "free" in run else (run["size"] + 7) // 8 * 8 * run["count"]


def find(heap, sighting):
    """The generation, type and size that the map has at the app's address."""
    (found,) = (
        (each["generation"], run.get("type"), run.get("size"))
        for each in heap["ranges"]
        for run in each["walk"]
        if run["address"] <= sighting["address"] < run["address"] + room(run)
    )
    return found


def follow(shell, sighting):
    start = ["--gc", sighting["collection"], "--follow", hex(sighting["address"])]
    return heap_map(shell, *start)["followed"]


def assert_same_way(steps, sightings):
    assert [(s["collection"], s["address"], s["generation"]) for s in steps] == [
        (s["collection"], s["address"], f"gen{s['generation']}") for s in sightings
    ]


def test_an_object_is_followed_as_it_is_promoted(shell, collector):
    # With a budget as large as a segment, each collection would promote everything to gen2.
    budget = ["DOTNET_GCgen0size=0x1000000"]
    sightings = record(shell, "Heap.Promoted", collector, more=budget)["traveller"]
    followed = follow(shell, sightings[0])
    assert followed["type"] == "Heap.Promoted+Traveller"
    fates = [step["fate"] for step in followed["steps"]]
    assert fates == ["found", "not collected", "moved", "survived", "died"]
    assert_same_way(followed["steps"][:-1], sightings)
    assert [each["generation"] for each in sightings] == [1, 1, 2, 2]


def test_each_kind_of_object_is_in_its_place(shell, collector):
    facts = record(shell, "Heap.Kinds", collector)
    heap = heap_map(shell, "--objects", "all")
    assert find(heap, *facts["large"]) == ("large", "Heap.Kinds+Large[]", 100_024)
    assert find(heap, *facts["pinned"]) == ("pinned", "Heap.Kinds+OnPinnedHeap[]", 1024)
    size = 22 + 2 * facts["literal length"][0]["characters"]
    assert find(heap, *facts["literal"]) == ("frozen", "System.String", size)

    held, loose = (follow(shell, facts[name][0])["steps"] for name in ("held", "loose"))
    assert_same_way(held, facts["held"])
    assert_same_way(loose, facts["loose"])
    assert (held[1]["fate"], loose[1]["fate"]) == ("survived", "moved")


def test_totals_agree_with_the_collectors(shell, collector):
    facts = record(shell, "Heap.Totals", collector)
    heap = heap_map(shell, "--objects", "all")
    (total,) = facts.pop("total")
    assert heap["collection"] == total["collection"]
    assert heap["layout"] == collector.split()[1]
    # With segments the collector's total, but no generation, sometimes has the frozen heap too.
    frozen = total["used"] - heap["total"]["used"]
    assert frozen in (0, heap["generations"]["frozen"]["used"] * ("segments" in collector))
    # The collector also commits spare regions and its own tables.
    assert total["used"] <= heap["total"]["committed"] <= total["committed"]
    for name, (told,) in facts.items():
        assert heap["generations"][name]["used"] == told["used"], name
        # Its count of free bytes is an estimate, off by some 24-byte plugs.
        assert abs(heap["generations"][name]["free"] - told["free"]) <= 24 * 64, name
    assert len(facts) == 5
    assert heap["total"]["free"] >= 3000 * 24

    types = {each["type"]: (each["objects"], each["bytes"]) for each in heap["types"]}
    assert types["Heap.Totals+Node"] == (297_000, 297_000 * 24)
    assert types["Heap.Totals+Block[]"] == (2, 2 * 1_000_024)
    for each in heap["ranges"]:
        assert each["used"] <= each["committed"] <= each["reserved"]
        assert each["used"] == each["object_bytes"] + each["free"]
        at = each["start"]
        for run in each["walk"]:
            assert run["address"] == at
            at += room(run)
        assert at == each["start"] + each["used"]


def test_each_heap_has_a_set_of_ranges(shell, collector):
    (told,) = record(shell, "Heap.Server", collector)["collector"]
    assert told["server"] == ("server" in collector)
    heap = heap_map(shell)
    assert heap["heaps"] == (told["heaps"] if told["server"] else 1)
    for number in range(heap["heaps"]):
        own = {each["generation"] for each in heap["ranges"] if each["heap"] == number}
        assert own == {"gen0", "gen1", "gen2", "large", "pinned"}
    assert any("which heap owns" in note for note in heap["notes"]) == told["server"]


@pytest.mark.skipif(
    os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") < 6 << 30,
    reason="the runtime refuses an array that is larger than the machine's memory",
)
def test_sizes_above_4_gib(shell):
    facts = record(shell, "Heap.Huge")
    heap = heap_map(shell)
    assert find(heap, *facts["huge"]) == ("large", "System.Int64[]", 4_800_000_024)
    assert heap["types"][0] == {"type": "System.Int64[]", "objects": 1, "bytes": 4_800_000_024}
    assert heap["total"]["used"] == facts["total"][0]["used"]
    assert re.search(r"^ +4,800,000,024 +1  System\.Int64\[\]$", show(shell).out, re.M)


@pytest.mark.parametrize(("events", "whole"), [("heap", False), ("references", True)])
def test_a_large_graph_is_whole_only_on_request(shell, events, whole):
    record(shell, "Heap.Totals", events=events)
    text = shell.corcheck("show", "trace").out.rpartition("GarbageCollectionStarted")[2]
    assert ("HeapGraphCut" not in text) == whole
    assert (text.count(" class=Heap.Totals+Node ") == 297_000) == whole


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("recorded"))
    record(shell, "Heap.Kinds")
    return shell.directory / "trace"


def test_the_page_draws_every_range_and_keeps_names_as_text(shell, kinds):
    (shell.directory / "<b>").symlink_to(kinds)
    ran = show(shell, "--html", "map.html", "--json", "report.json", trace="<b>")
    page = (shell.directory / "map.html").read_text()
    assert ran.status == 0
    assert all(f">{each['start']:#014x}</text>" in page for each in ran.json["ranges"])
    cells = sum(free > 0 for each in ran.json["ranges"] for free in each["free_in_cell"])
    assert page.count('class="gap"') == cells > 0
    assert all(html.escape(each["type"]) in page for each in ran.json["types"])
    assert "&lt;System.String" in page
    assert "<b>" not in page


def test_types_are_chosen_by_pattern(shell, kinds):
    ran = show(shell, "--type", "*+Large*", "--type", "*+Held*", "--json=report.json", trace=kinds)
    listed = {run["type"] for each in ran.json["ranges"] for run in each["walk"]}
    assert listed == {each["type"] for each in ran.json["types"]}
    assert listed == {"Heap.Kinds+Large[]", "Heap.Kinds+Held[]"}


@pytest.mark.parametrize(
    ("events", "app", "cause"),
    [
        ("gc", "Heap.Kinds", "no heap events: the heap was not mapped; use record --events heap"),
        ("heap", "Harness.Throws", "no heap events: the heap is mapped at each collection, and"),
    ],
)
def test_a_trace_with_no_heap_events(shell, events, app, cause):
    record(shell, app, events=events)
    show(shell).assert_refused(cause)
    show(shell, "--html", "map.html").assert_refused(cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--gc", "9"], "collection 9 has no heap map; the last that has one is 2"),
        (["--gc", "0"], "above 0"),
        (["--objects", "some"], "'some'"),
        (["--follow", "0x10"], "no object starts at 0x10 after collection 2"),
        (["--follow", "there"], "hexadecimal"),
        (["--type", ""], "empty"),
        (["--html", "missing/map.html"], "cannot write"),
        (["--format", "text", "--gc", "1"], "--gc needs --format heap"),
    ],
)
def test_bad_usage(shell, kinds, arguments, cause):
    show(shell, *arguments, trace=kinds).assert_refused(cause)


def test_a_report_never_replaces_the_trace(shell, kinds):
    show(shell, "--json", kinds, trace=kinds).assert_refused("is an input")
    assert show(shell, trace=kinds).status == 0
