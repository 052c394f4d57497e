"""The signal rules on a subject with many handlers, and the layer's own safety under signals."""

import re

import launching
from corcheck.traces import stacks

ERROR, WARNING = "error", "warning"


def handle(directory, way, check):
    subject = launching.subject("handling")
    run = launching.run(subject, check, directory / "run", [("HANDLING", way)], layered=True)
    assert [line for line in run.lines if line.startswith("broken: ")] == []
    return run


def findings_of(run):
    return stacks.named([each for each in run.summary.findings if each.rule.family == "signal"])


def test_legal_handlers_see_nothing_of_the_layer_and_are_not_accused(tmp_path):
    run = handle(tmp_path, "legal", launching.app("Harness.Observed"))
    assert (run.status, findings_of(run)) == (0, ())
    assert "1 2 3 4 5 6 7 8 9 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5" in run.lines
    assert run.summary.tally.checks["signal.unsafe-call"] >= 6


def test_each_unsafe_handler_is_one_finding_at_its_call(tmp_path):
    run = handle(tmp_path, "unsafe", launching.app("Harness.Observed"))
    assert run.status == 0
    found = [
        (each.stack[0].symbol, each.severity, re.search(r"SIG\w+", each.message)[0], deed(each))
        for each in findings_of(run)
    ]
    assert found == [
        ("allocates", ERROR, "SIGPROF", "malloc"),
        ("frees_last", ERROR, "SIGPROF", "free"),
        ("locks", ERROR, "SIGPROF", "pthread_mutex_lock"),
        ("prints", ERROR, "SIGPROF", "fprintf"),
        ("formats", WARNING, "SIGPROF", "snprintf"),
        ("seeks_symbol", ERROR, "SIGPROF", "dlsym"),
        ("names_address", ERROR, "SIGPROF", "dladdr"),
        ("tells_time", ERROR, "SIGPROF", "localtime_r"),
        ("unwinds", WARNING, "SIGPROF", "_Unwind_Backtrace"),
        ("sets_errno", ERROR, "SIGPROF", "signal.errno"),
        ("allocates_after_a_jump", ERROR, "SIGPROF", "malloc"),
        ("allocates_in_a_crash", WARNING, "SIGSYS", "malloc"),
        ("allocates_on_a_small_stack", ERROR, "SIGVTALRM", "calloc"),
        ("uses_thread_local", ERROR, "SIGPROF", "malloc"),
        ("do_unsafe_things", ERROR, "SIGFPE", "signal.not-chained"),
    ]
    unwatched = run.summary.tally.unwatched
    assert [count for each, count in unwatched.items() if each.family == "signal"] == [1]


def deed(finding):
    called = re.search(r"calls (\w+)", finding.message)
    return called[1] if called else finding.rule.id


def test_chained_handlers_leave_the_runtime_working(tmp_path):
    run = handle(tmp_path, "chained", launching.scenario("signals/of-the-runtime"))
    assert (run.status, findings_of(run)) == (0, ())
    handled = set(re.findall(r'^SignalHandled name="(\w+)"', run.view("canonical"), re.M))
    assert handled >= {"SIGSEGV", "SIGRTMIN", "SIGCHLD"}


def test_the_layer_passes_on_what_a_handler_keeps_from_the_runtime(tmp_path):
    run = handle(tmp_path, "kept", launching.scenario("signals/of-the-runtime"))
    assert run.status == 0
    kept = {re.search(r"SIG\w+", each.message)[0]: each for each in findings_of(run)}
    assert kept.keys() - {"SIGFPE"} == {"SIGSEGV", "SIGRTMIN", "SIGCHLD"}
    assert {(each.rule.id, each.stack[0].symbol) for each in kept.values()} == {
        ("signal.not-chained", "keep")
    }
    assert kept["SIGSEGV"].related[0].stack[0].symbol == "chain_runtimes_signals"


def test_threads_can_be_stopped_and_interrupted_anywhere_in_the_layer(tmp_path):
    run = handle(tmp_path, "stress", launching.scenario("loader/collectible-unload"))
    assert run.status == 0
    ((stops, ticks),) = re.findall(r"(\d+) stops, (\d+) ticks", "\n".join(run.lines))
    assert int(stops) >= 3000
    (finding,) = findings_of(run)
    assert (finding.stack[0].symbol, finding.count) == ("tick", int(ticks))
