"""The catalogues of rules and faults agree with each other, with the code and with the docs."""

import re

from corcheck.manual import rules_page
from corcheck.product import catalogue, layout


def test_every_rule_has_a_fault():
    assert {fault.rule.id for fault in catalogue.faults().values()} == set(catalogue.rules())


def test_every_fault_says_what_an_apps_owner_would_see():
    assert [name for name, fault in catalogue.faults().items() if not fault.symptom] == []


def test_the_library_has_the_catalogues_faults_and_no_others():
    sources = "".join(path.read_text() for path in layout.ROOT.glob("profiler/faults/**/*.c"))
    assert sorted(re.findall(r'^    \{"([a-z0-9-]+)",', sources, re.MULTILINE)) == sorted(
        catalogue.faults()
    )


def test_the_commands_list_both_catalogues(shell):
    faults = shell.corcheck("faults", "--json", "report.json")
    rules = shell.corcheck("rules", "--json", "report.json")
    listed = {fault["name"]: fault["rule"] for fault in faults.json["faults"]}
    assert listed == {name: fault.rule.id for name, fault in catalogue.faults().items()}
    assert [rule["id"] for rule in rules.json["rules"]] == list(catalogue.rules())
    for fault in catalogue.faults().values():
        assert re.search(rf"^{fault.name} +{fault.rule.id} +{fault.scenario}\b", faults.out, re.M)
        assert fault.report in faults.out
        assert "".join(fault.symptom.split()) in "".join(faults.out.split())
        assert fault.rule.id in rules.out
    assert re.search(r"^initial-exec-on-musl .* only on linux-musl$", faults.out, re.M)


def test_the_rules_page_is_current():
    page = (layout.ROOT / "docs/rules.md").read_text("utf-8")
    assert page == rules_page.render(), f"stale; run: {rules_page.COMMAND}"
