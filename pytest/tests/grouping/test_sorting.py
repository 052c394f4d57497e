"""Which findings are one cause, and which only look so."""

import dataclasses
import graphlib

import pytest

from corcheck.judge.causes import likeness
from corcheck.judge.causes.grouping import by_cause
from corcheck.model.finding import Clues, Finding, Frame
from corcheck.model.result import Result
from corcheck.product import catalogue
from corcheck.reports import finding_text


def at(line, offset=None):
    return Frame("agent.so", offset or line, "rewrite", "agent.c", line)


def found(rule, message="a message", line=1, **facts):
    facts = {"stack": (at(line),) if line else (), "clues": Clues(0 if line else None)} | facts
    return Finding(catalogue.rules()[rule], message, **facts)


def body(rule, method, message="IL_0001: a defect", **facts):
    return found(rule, message, method=method, of_one_method=True, **{"contained": True} | facts)


def results(*scenarios):
    return [Result(f"area/{n}", findings=tuple(each)) for n, each in enumerate(scenarios)]


def rules(*scenarios):
    causes = by_cause(results(*scenarios))
    return [[part.finding.rule.id for part in cause.parts] for cause in causes]


def test_one_site_is_one_cause_whichever_method_it_names():
    def lost(name, detail):
        return found("rejit.no-effect", f"the ReJIT of {name} had no effect", clues=Clues(detail))

    assert rules([lost("A::B()", 1)], [lost("C::D()", 1)]) == [["rejit.no-effect"]]
    assert len(rules([lost("A::B()", 1)], [lost("C::D()", 2)])) == 2


def test_copies_of_one_line_are_one_site_but_not_its_callers():
    def call(offset, *callers):
        return found("id.dead", stack=(at(5, offset), *(at(line, offset) for line in callers)))

    assert len(rules([call(100), call(200)])) == 1
    assert len(rules([call(100, 20), call(200, 30)])) == 2


def test_one_line_is_one_site_wherever_each_cells_build_was_made():
    def call(library, file):
        return found("id.dead", stack=(Frame(library, 16, "rewrite", file, 5),))

    on_glibc = call("glibc/agent.so", "/home/ci/agent/agent.c")
    assert len(rules([on_glibc], [call("musl/agent.so", "/src/agent.c")])) == 1
    assert len(rules([on_glibc], [call("musl/agent.so", "/src/other.c")])) == 2


def test_trusting_the_declared_task_is_one_cause_under_each_rule():
    def trusts(rule, method, result, line=1):
        note = f"the method is runtime-async, so its body returns {result}, not a task"
        return [body(rule, method, f"IL_0001: a defect; {note}", line=line)]

    typed = trusts("il.stack-type", "A::B()", "int32")
    assert len(rules(typed, trusts("il.stack-underflow", "C::D()", "nothing"))) == 1
    assert len(rules(typed, trusts("il.stack-underflow", "C::D()", "nothing", line=2))) == 2
    assert len(rules(typed, [body("il.stack-underflow", "C::D()")])) == 2


def test_a_compilers_stub_is_not_the_site():
    stub = Frame("agent.so", 1, "Internal_CompilerGenerated__Module___<Calli>Static<Int32>")
    one, other = (found("id.dead", stack=(stub, at(line))) for line in (20, 30))
    assert (one.own_site, len(rules([one], [other]))) == (at(20), 2)


@pytest.mark.parametrize(
    ("rule", "causes"), [("id.dead", 2), ("life.late-callback", 2), ("mem.use-after-free", 1)]
)
def test_inner_libraries_share_only_a_cause_that_one_of_them_can_mend(rule, causes):
    facts = {"during": "ThreadDestroyed", "clues": Clues(0, culprit=7)}
    both = [found(rule, line=n, library=f"{n}.so", **facts) for n in (1, 2)]
    assert len(rules(both)) == causes


def test_a_culprit_holds_only_in_its_process():
    one, other = (found("id.dead", line=line, clues=Clues(0, culprit=7)) for line in (1, 2))
    assert (len(rules([one, other])), len(rules([one], [other]))) == (1, 2)


def test_two_late_callbacks_are_two_causes():
    places = ((1, "ThreadDestroyed"), (2, "ThreadDestroyed"), (3, "ModuleUnloadStarted"))
    late = [found("life.late-callback", line=line, during=name) for line, name in places]
    assert list(map(len, rules(late))) == [2, 1]


@pytest.mark.parametrize(("alone", "causes"), [("", 1), ("C", 1), ("CD", 2)])
def test_a_defect_is_a_consequence_if_most_of_its_bodies_have_the_other(alone, causes):
    branches = [body("il.branch-target", method) for method in "AB"]
    underflows = [body("il.stack-underflow", method) for method in f"AB{alone}"]
    assert len(rules([*branches, *underflows])) == causes


def test_unrelated_defects_of_one_body_are_two_causes():
    assert len(rules([body("il.maxstack", "A"), body("il.clause-order", "A")])) == 2


def test_two_missing_members_are_two_causes():
    first = body("il.missing-member", "A", "IL_0001: Agent::Begin does not exist")
    again = body("il.missing-member", "B", "IL_002a: Agent::Begin does not exist")
    other = body("il.missing-member", "C", "IL_0001: Agent::End does not exist")
    assert [len(c.sightings) for c in by_cause(results([first, again, other]))] == [2, 1]


def test_an_ending_is_a_consequence_only_where_its_cause_struck():
    def rejected(method):
        return body("il.jit-rejected", method, contained=False)

    def wrong(message):
        return found("app.wrong-result", message, line=None)

    ran = [rejected("A"), wrong("one")], [rejected("B"), wrong("two")], [wrong("two")]
    assert rules(*ran) == [["il.jit-rejected", "app.wrong-result"], ["app.wrong-result"]]
    first, _ = finding_text.describe_all(results(*ran), None)
    assert (
        "likely consequences:\n    app.wrong-result: one\n  seen 2 times in area/0, area/1\n"
        in first
    )
    assert len(rules([body("il.jit-rejected", "A", contained=True), wrong("one")])) == 2


def test_a_crash_in_the_profiler_has_its_own_cause_unless_it_is_in_the_call():
    rejected, risky = body("il.jit-rejected", "A", contained=False), found("id.object-stale")
    assert len(rules([rejected, found("app.crash", line=9)])) == 2
    assert rules([risky, found("app.crash")]) == [["app.crash", "id.object-stale"]]


def test_two_crashes_in_one_helper_are_two_causes():
    def crash(caller):
        return found("app.crash", stack=(at(1), Frame("agent.so", 9, caller)))

    assert len(rules([crash("parse")], [crash("emit")], [crash("emit")])) == 2


def test_an_accepted_finding_hides_no_other():
    known = found("hook.register", "the enter hook changed rdi", excuse="in the baseline")
    new = dataclasses.replace(known, message="the enter hook changed rsi", excuse="")
    assert [cause.finding for cause in by_cause(results([known, new]))] == [new, known]


def test_order_and_limits_of_the_entries():
    errors = [found("id.dead", line=line) for line in range(1, 13)]
    ran = results([found("il.unreachable"), found("com.leak"), *errors])
    headings = [entry.partition("\n")[0] for entry in finding_text.describe_all(ran, None)]
    assert headings == [
        *["error: id.dead: a message"] * 10,
        "and 2 more of id.dead; --json lists them all",
        "warning: com.leak: a message",
        "minor warnings: il.unreachable; --verbose shows them",
    ]
    last = finding_text.describe_all(ran, None, verbose=True)[-1]
    assert last.startswith("warning: il.unreachable: a message\n    #0 rewrite agent.c:1")


def test_the_catalogue_is_sound():
    known = catalogue.rules()
    assert {rule.same_cause for rule in known.values()} == set(likeness.SAME_CAUSE)
    assert {rule.severity for rule in known.values() if rule.minor} == {"warning"}
    leads = {name: set(rule.leads_to) - {name} for name, rule in known.items()}
    assert set(graphlib.TopologicalSorter(leads).static_order()) == set(known)
