"""The `leak` and `fd` rules, on a profiler that is not the reference."""

import launching
from corcheck.product import layout
from support import app_command

SOAK = layout.CHECKS / "soak/exceptions.check"
AMPLE = ("--timeout", "200")  # a soak that runs out of time is less sure


def hoarder(habit):
    subject = launching.subject("hoarder")
    return "--profiler", subject.library, "--clsid", subject.clsid, f"--env=HOARDER={habit}"


def in_app(shell, habit, app, *options):
    return shell.exec(*hoarder(habit), *options, "--", *app_command(app))


def sites(ran):
    found = ran.json["findings"]
    return sorted((each["rule"], each["severity"], each["site"]["symbol"]) for each in found)


def test_bounded_containers_are_no_leak(shell):
    ran = shell.run(SOAK, *hoarder("bounded"), *AMPLE)
    assert (ran.status, ran.rules, ran.scenario["outcome"]) == (0, [], "passed"), ran.out


def test_a_structure_and_a_vector_are_a_finding_each(shell):
    ran = shell.run(SOAK, *hoarder("memory"), *AMPLE)
    assert sites(ran) == [
        ("leak.memory", "error", each) for each in ("append_to_vector", "describe")
    ]
    assert "42 bytes allocated here are kept for each exception that was caught" in ran.out
    assert "from 4 stacks" in ran.out


def test_descriptors_of_every_source_are_counted(shell):
    ran = shell.run(SOAK, *hoarder("descriptors"), *AMPLE)
    assert sites(ran) == [("leak.descriptor", "error", "open_every_way")], ran.out
    assert "from 15 stacks" in ran.out


def test_a_soak_that_is_not_watched_is_not_exercised(shell):
    ran = shell.run(SOAK, *hoarder("memory"), "--watch", "none")
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised")
    assert "--watch leak" in ran.out


def test_a_users_app_shows_a_leak_as_a_warning(shell):
    ran = in_app(shell, "threads", "ManyThreads", "--watch", "leak")
    assert sites(ran) == [("leak.descriptor", "warning", "thread_created")], ran.out


def test_odd_closes_and_handovers_are_legal(shell):
    ran = in_app(shell, "odd", "Descriptors")
    assert (ran.status, ran.rules, ran.scenario["app_exit"]) == (0, [], 0), ran.out


def test_a_descriptor_that_both_sides_close_is_reported(shell):
    ran = in_app(shell, "odd", "SharedDescriptors")
    rules = ("fd.double-close", "fd.foreign-close")
    assert sites(ran) == [(rule, "error", "hoarder_close") for rule in rules], ran.out


def test_a_stale_number_that_the_runtime_has_taken_stays_open(shell):
    ran = in_app(shell, "stale", "Descriptors")
    assert sites(ran) == [("fd.foreign-close", "error", "shut_down")], ran.out
    assert "which libcoreclr.so has opened" in ran.err
    assert "the profiler's own descriptor of that number was closed at" in ran.err
