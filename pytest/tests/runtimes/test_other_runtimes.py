"""The runtimes that the other areas do not use; the newest, which changes most, more closely."""

import pytest

import whole_suite
from corcheck.product import layout
from corcheck.runtimes import dotnet, matrix
from corcheck.session import preflight
from corcheck.session.options import Options
from corcheck.system import host
from support import DEFAULT, MAJORS, NEWEST

# They have the reference make its requests for P/Invokes, arrays, ReJITs and stack walks.
INJECTED = ("interop/compiled", "loader/array-unload", "wrap/revert", "sampling/nested")


@pytest.mark.parametrize("major", [major for major in MAJORS if major != DEFAULT])
def test_the_suite_passes(shell, major):
    whole_suite.assert_broad(whole_suite.run(shell, "--runtime", major))


def test_the_reference_passes_under_the_layer_on_the_newest(shell):
    ran = whole_suite.run(shell, "--runtime", NEWEST, *whole_suite.REFERENCE)
    counts = ran.json["counts"]
    assert (ran.status, counts["passed"] > 300) == (0, True), whole_suite.account(ran)
    assert counts["skipped"] <= 0.05 * sum(counts.values())
    assert "not tested" not in ran.err


def test_the_reference_survives_injection_on_the_newest(shell):
    checks = [layout.CHECKS / f"{name}.check" for name in INJECTED]
    options = ["--runtime", NEWEST, "--inject", "--jobs", 3 * host.cores()]
    ran = whole_suite.run(shell, *checks, *options)
    assert ran.status == 0, ran.out
    facts = ran.json["injection"]
    assert facts["survived"] == facts["injected"] > 30


def test_a_runtime_later_than_the_list_runs_and_is_called_untested(monkeypatch, capsys):
    monkeypatch.setattr(dotnet, "MAJORS", dotnet.MAJORS[:-1])
    (found,) = preflight.runtimes(Options(choices=matrix.choices(NEWEST, None, "default"))).values()
    assert str(found.major) == NEWEST
    said = f"corcheck: not tested on .NET {NEWEST}, only up to {MAJORS[-2]};"
    assert capsys.readouterr().err.splitlines()[-1].startswith(said)
