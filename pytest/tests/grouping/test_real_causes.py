"""Causes and call sites, as real runs of optimised profilers show them."""

import json
import subprocess
from pathlib import Path

import pytest

from corcheck.model.finding import Frame
from corcheck.product import catalogue, layout
from corcheck.system import symbols, tail_calls
from support import Unruly

SOURCE = Path(__file__).with_name("tangled.c")
LIFE = layout.CHECKS / "threads/life.check"
BY_CHANCE = ("cost.", "rejit.no-effect")  # these depend on how long the run takes


def line_of(comment):
    return SOURCE.read_text().partition(f"/* {comment} */")[0].count("\n") + 1


def build(library, compiler):
    headers = [f"-I{layout.ROOT}/profiler", f"-I{layout.BUILD}/native/generated"]
    sources = [SOURCE, layout.ROOT / "profiler/minimal/subject.c"]
    flags = ["-shared", "-fPIC", "-O2", "-gdwarf-4", "-w", "-fno-builtin"]
    subprocess.run([compiler, *flags, *headers, *sources, "-o", library], check=True)
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build(tmp_path_factory.mktemp("tangled") / "tangled.so", "gcc")


def run(shell, library, bugs, *options):
    subject = [f"--profiler={library}", f"--clsid={Unruly.CLSID}", f"--env=TANGLED={bugs}"]
    return shell.run(LIFE, *subject, *options)


def causes(ran):
    """The rules of each cause's findings, its lead first."""
    found = {}
    for each in sorted(ran.json["findings"], key=lambda f: (f["cause"], f["role"] != "lead")):
        if not each["rule"].startswith(BY_CHANCE):
            found.setdefault(each["cause"], []).append(each["rule"])
    return list(found.values())


def finding(ran, rule):
    return next(each for each in ran.json["findings"] if each["rule"] == rule)


def test_each_bug_is_one_finding_and_no_two_are_one(shell, library):
    ran = run(shell, library, "late,dead,junk,zero,freed,rejit", "--html=page.html")
    assert causes(ran) == [
        ["id.dead"] * 3,
        ["id.invalid"],
        ["id.invalid"],
        ["mem.use-after-free"] * 2,
        ["life.late-callback"] * 3,
        ["rejit.request-in-callback"],
        ["call.null-id"],
    ], ran.out
    headings = [line.split(": ")[:2] for line in ran.out.splitlines() if line.count(": ") > 1]
    assert [rule for severity, rule in headings if severity == "error"] == [
        "id.dead",
        "id.invalid",
        "id.invalid",
        "mem.use-after-free",
    ]
    assert ran.out.count("warning: life.late-callback") == 1
    assert ran.out.rindex("\nerror: ") < ran.out.index("\nwarning: ")
    assert f"that is dead, at shutdown {SOURCE}:{line_of('the second use')}\n" in ran.out
    assert "minor warnings: call.null-id, rejit.request-in-callback; --verbose" in ran.out
    assert "warning: call.null-id" not in ran.out
    assert "found 4 errors" in ran.out

    page = (shell.directory / "page.html").read_text()
    assert ('id="id.dead-1"' in page, 'id="id.dead-2"' in page) == (True, False)
    assert f"{SOURCE}:{line_of('the second use')} " in page
    assert 'id="call.null-id-1"' in page

    assert f"resume_finished {SOURCE}:{line_of('the first line')} " not in ran.out
    # One of the two junk IDs is the unset output of a refused call.
    followed = [each["followed"] for each in ran.json["findings"] if each["rule"] == "id.invalid"]
    assert (followed, ran.out.count("followed a contained")) == (["id.dead", ""], 1)


def test_a_baseline_with_one_site_of_a_cause_does_not_excuse_the_others(shell, library):
    report = run(shell, library, "dead").json
    report["findings"] = [each for each in report["findings"] if each["role"] == "lead"]
    (shell.directory / "known.json").write_text(json.dumps(report))
    ran = run(shell, library, "dead", "--baseline=known.json")
    assert (ran.status, causes(ran)) == (1, [["id.dead"] * 2, ["id.dead"]])


def test_a_request_under_a_lock_is_a_full_warning(shell, library):
    ran = run(shell, library, "rejit,locked,refused-early,zero")
    request = finding(ran, "rejit.request-in-callback")
    assert not request["minor"]
    assert request["related"][0]["stack"][0]["line"] == line_of("the lock")
    assert "inside ModuleLoadFinished, while the thread held the profiler's mutex\n" in ran.out
    # The refusal came in an earlier callback.
    wrong, zero = finding(ran, "id.wrong-kind"), finding(ran, "call.null-id")
    assert (wrong["contained"], zero["thread"], zero["followed"]) == (True, wrong["thread"], "")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_frames_are_at_the_call(shell, library, tmp_path, compiler):
    subject = library if compiler == "gcc" else build(tmp_path / "tangled.so", compiler)
    ran = run(shell, subject, "mask,body,jump,rejit", "--watch=none")
    places = {"call.mask-ineffective": "mask", "il.stack-underflow": "body", "id.invalid": "jump"}
    for rule, place in places.items():
        assert finding(ran, rule)["site"]["line"] == line_of(f"the {place}"), ran.out
    assert "tail call" not in ran.out
    assert "warning: rejit.request-in-callback" in ran.out
    assert "locks are not watched in this run" in ran.out

    # Earlier releases gave a return address or a function's entry, and their baselines have those.
    body = finding(ran, "il.stack-underflow")
    assert body["anchor"]["offset"] == body["site"]["offset"] + 1
    assert finding(ran, "id.invalid")["anchor"]["offset"] == entry_of("shutdown", subject).offset
    assert finding(ran, "call.mask-ineffective")["anchor"]["symbol"] == "initialize"


def test_an_earlier_baseline_of_a_stripped_library_still_matches(shell, library, tmp_path):
    subprocess.run(["strip", library, "-o", tmp_path / "stripped.so"], check=True)
    first = run(shell, tmp_path / "stripped.so", "body,jump")
    assert "the call itself was a tail call" in first.out
    for each in first.json["findings"]:
        each["site"] = each.pop("anchor") or each["site"]
    (shell.directory / "known.json").write_text(json.dumps(first.json))
    again = run(shell, tmp_path / "stripped.so", "body,jump", "--baseline=known.json")
    assert (first.status, again.status) == (1, 0)


def entry_of(function, library):
    listing = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout
    (line,) = (each for each in listing.splitlines() if each.endswith(f" t {function}"))
    return Frame(str(library), int(line.split()[0], 16))


def test_a_place_with_and_without_its_exported_name_has_its_frames_once(library):
    entry = entry_of("module_loaded", library)
    places = [Frame(entry.library, entry.offset + 1, name) for name in (None, "exported")]
    assert [len(frames) for frames in symbols.resolve(places).values()] == [1, 1]


@pytest.mark.parametrize("compiler", ["gcc", "clang", "aarch64-linux-gnu-gcc"])
def test_only_a_sure_jump_is_named(tmp_path, compiler):
    source, library = tmp_path / "jumps.c", tmp_path / "jumps.so"
    source.write_text(
        "typedef int (*method)(void *, int); method **object;\n"
        "static int near(void) { return (*object)[3](object, 1); }\n"
        "static int far(void) {\n"
        "    int result = (*object)[5](object, 2);\n"
        "    return (*object)[40](object, result);\n"
        "}\n"
        "void *keep[] = {near, far};\n"
    )
    flags = ["-shared", "-fPIC", "-O2", "-gdwarf-4"]
    subprocess.run([compiler, *flags, source, "-o", library], check=True)

    def line_for(function, slot):
        place = tail_calls.place_of(entry_of(function, library), slot)
        return place and symbols.resolve([place])[place][0].line

    assert (line_for("near", 3), line_for("far", 40)) == (2, 5)
    assert [line_for("far", 5), line_for("far", 3), line_for("near", 40)] == [None] * 3


@pytest.mark.parametrize(
    "name",
    [
        "c-function-as-direct-hook",
        "sampler-outlasts-shutdown",
        "static-method-with-this",
        "locals-miscounted",
        "keep-function-control",
        "hooks-before-mask",
        "throw-from-callback",
    ],
)
def test_a_fault_is_one_cause(shell, name):
    fault = catalogue.faults()[name]
    ran = shell.run(layout.CHECKS / f"{fault.scenario}.check", "--fault", name)
    own = [each for each in ran.json["findings"] if not each["rule"].startswith("cost.")]
    assert len(own) > 1
    assert {each["cause"] for each in own} == {1}, ran.out
    assert {each["rule"] for each in own if each["role"] == "lead"} == {fault.rule.id}
    if fault.rule.family == "hook":
        assert "the enter hook changed xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7" in ran.out
        assert "followed" not in ran.out
