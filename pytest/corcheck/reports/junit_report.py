"""A run's results as JUnit XML."""

from collections import Counter
from xml.etree import ElementTree

from corcheck.base.errors import Status
from corcheck.base.text import clipped, one_line
from corcheck.model.result import Outcome, Result, cell_names
from corcheck.reports import injection, result_text
from corcheck.reports.account import Account

_LONGEST_NAME = 1000


def render(account: Account) -> str:
    results = account.everything
    no_pass = ". ".join(account.verdict()) if account.status != Status.PASSED else ""
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(suites, "testsuite", name="corcheck")
    for result in results:
        area, _, name = result.id.partition("/")
        command = result.process.command if result.process else None
        name = name or clipped(command or result.label, _LONGEST_NAME)
        if result.injection:
            area, name = "injected", result.injection.key
        if result.cell.among_others:
            name += f"[{result.cell.label}]"
        case = ElementTree.SubElement(
            suite, "testcase", classname=area, name=one_line(name), time=str(result.runs.seconds)
        )
        details = result_text.details(result, account.reproduce, verbose=True)
        if tag := _tag(result):
            message = one_line(clipped(result.explanation().partition("\n")[0], _LONGEST_NAME))
            ElementTree.SubElement(case, tag, message=message).text = details
        elif result.findings:
            ElementTree.SubElement(case, "system-out").text = details
    tags = Counter(_tag(result) for result in results)
    if gaps := injection.gaps(account.swept) if account.swept else []:
        case = ElementTree.SubElement(suite, "testcase", classname="corcheck", name="left out")
        ElementTree.SubElement(case, "skipped", message=gaps[0]).text = "\n".join(gaps)
        tags["skipped"] += 1
    if no_pass and not (tags["failure"] or tags["error"]):  # or else CI would show it as green
        case = ElementTree.SubElement(suite, "testcase", classname="corcheck", name="verdict")
        ElementTree.SubElement(case, "error", message=one_line(clipped(no_pass, _LONGEST_NAME)))
        tags["error"] += 1
    suite.set("tests", str(len(suite)))
    if cells := cell_names(results):
        suite.insert(0, properties := ElementTree.Element("properties"))
        ElementTree.SubElement(properties, "property", name="cells", value=",".join(cells))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(tags[tag]))
    suite.set("time", f"{sum(result.runs.seconds for result in results):.3f}")
    ElementTree.indent(suites)
    body = ElementTree.tostring(suites, encoding="unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _tag(result: Result) -> str | None:
    if result.outcome is Outcome.FAILED:
        return "failure"
    if result.needs_attention:  # CI systems show a skip as green
        return "error"
    return None if result.outcome is Outcome.PASSED else "skipped"
