"""Every scenario on musl, and a vendor's Alpine build."""

import re

import whole_suite
from corcheck.product import layout
from on_musl import OS, x64_only

pytestmark = x64_only

LATER = re.compile(r"need \.NET \d+|requires runtime>=")


def test_the_suite_passes(shell):
    ran = whole_suite.run(shell, *OS)
    assert ran.status == 0, whole_suite.account(ran)
    # Those that need a later .NET are skipped on glibc too.
    here = [each for each in ran.json["scenarios"] if not LATER.search(each["reason"] or "")]
    passed = [each for each in here if each["outcome"] == "passed"]
    assert len(passed) >= max(300, 0.95 * len(here))


def test_the_reference_passes_under_the_layer(shell):
    ran = whole_suite.run(shell, *OS, *whole_suite.REFERENCE)
    assert (ran.status, ran.json["counts"]["passed"] >= 300) == (0, True), whole_suite.account(ran)
    assert [rule for rule in ran.rules if rule.startswith("load.")] == []


def test_the_coverage_profilers_alpine_build_rewrites_the_corpus(shell):
    config = layout.ROOT / "examples/code-coverage/corcheck.toml"
    ran = shell.run("--config", config, *OS, layout.CHECKS / "shapes/corpus.check")
    assert (ran.status, ran.errors) == (0, []), ran
    assert [rule for rule in ran.rules if rule.startswith("load.")] == []
    offered = [each for each in ran.json["scenarios"] if each["outcome"] != "skipped"]
    assert ran.json["counts"]["passed"] >= max(140, 0.9 * len(offered))
