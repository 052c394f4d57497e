"""The page of --html, from real runs, as headless Chromium shows it with JavaScript off."""

# ruff: noqa: F811

import dataclasses
import os
import re
import signal
from xml.etree import ElementTree

import pytest

from browser import browser  # noqa: F401
from corcheck.inject.sweep import Sweep
from corcheck.judge.status import of as status_of
from corcheck.model.cell import Cell, Platform
from corcheck.model.finding import Finding, Frame
from corcheck.model.result import Outcome, Result, SubjectDetails
from corcheck.model.subject import Subject
from corcheck.model.tally import Tally
from corcheck.product import catalogue, layout
from corcheck.reports.account import Account
from corcheck.reports.pages import report as page
from support import EXERCISED, Shell, app_command, wait_until

REPORTS = ("--html=page.html", "--junit=junit.xml")
SOUND = SubjectDetails(loaded=True, tally=Tally(checks={"app.crash": 1}))
FIELDS = "Object.fromEntries([...e.querySelectorAll('dt')].map(t => [t.innerText, t.nextSibling.innerText]))"  # noqa: E501


def opened(browser, shell, **how):
    return browser.open(shell.directory / "page.html", **how)


def assert_verdict(browser, shell, ran, status, words, ground):
    """The three reports and the exit status all agree."""
    assert ran.status == ran.json["status"] == status, ran
    shown = opened(browser, shell)
    first, second = re.split("\n+", shown.each("body")[0])[:2]
    assert (first[1:].strip(), shown.value("document.title")) == (words, f"{words}: corcheck")
    assert ground in second
    assert shown.each("header", FIELDS)[0]["Exit status"] == str(status)
    suite = ElementTree.parse(shell.directory / "junit.xml").find("testsuite")
    assert (suite.get("failures") == suite.get("errors") == "0") == (status == 0)
    assert int(suite.get("tests")) == len(suite.findall("testcase"))
    assert_links_lead_somewhere(shown)
    return shown


def assert_links_lead_somewhere(shown):
    targets, anchors = shown.each("a", "e.getAttribute('href')"), shown.each("[id]", "'#' + e.id")
    assert set(targets) <= set(anchors)
    assert len(anchors) == len(set(anchors))


@pytest.mark.parametrize(
    ("misdeed", "more", "status", "words", "ground"),
    [
        ("no-id", [], 0, "Passed", "1 of 1 scenario passed"),
        ("crash", [], 1, "Failed", "1 of 1 scenario failed"),
        ("idle", [], 3, "Nothing was tested", "no scenario passed or failed"),
        ("", ["-k", "nonesuch"], 3, "Nothing was tested", "no scenario matches -k 'nonesuch'"),
        ("", ["--env=UNRULY_DECLINES=Harness"], 3, "The profiler did not load", "no pass"),
        ("", ["bad"], 2, "Error", "1 of 2 scenarios could not be judged"),
    ],
)
def test_verdict_comes_first(shell, unruly, browser, misdeed, more, status, words, ground):
    shell.check("Throws", "NONSENSE", "bad/file")
    ran = shell.run(shell.check("Throws", EXERCISED), *unruly(misdeed), *more, *REPORTS)
    assert_verdict(browser, shell, ran, status, words, ground)


@pytest.mark.parametrize("command", ["run", "exec"])
def test_interrupt_is_no_pass(shell, unruly, browser, as_a_job, command):
    pids = shell.directory / "pids"
    words = [*unruly(), f"--env=HARNESS_FILE={pids}", "--json=report.json", *REPORTS]
    if command == "run":
        shell.check("Throws", EXERCISED, "area/first")
        shell.check("HangsWithChildren", EXERCISED, "area/second")
        words += ["area", "--jobs=1", "--timeout=300"]
    else:
        words += ["--", *app_command("HangsWithChildren")]
    process = shell.start([layout.LAUNCHER, command, *words], **as_a_job)
    wait_until(pids.exists)
    os.kill(process.pid, signal.SIGTERM)
    shown = assert_verdict(browser, shell, shell.finish(process), 143, "Interrupted", "by SIGTERM")
    assert command == "exec" or "1 passed" in shown.each(".area > summary")[0]


@pytest.mark.parametrize(
    "words", [["run", "--config=absent.toml"], ["exec", "--config=absent.toml", "true"]]
)
def test_refusal_replaces_an_older_page(shell, browser, words):
    (shell.directory / "page.html").write_text("<h1>Passed</h1>")
    shell.corcheck(words[0], *REPORTS, *words[1:]).assert_refused("absent.toml")
    error = ElementTree.parse(shell.directory / "junit.xml").find(".//error")
    assert "absent.toml" in error.get("message")
    (header,) = opened(browser, shell).each("header")
    assert re.match(r"!\s*Error\n+.*absent\.toml", header)


def test_bad_path_costs_no_run_and_no_other_report(shell):
    shell.corcheck("run", "--html=.").assert_refused("cannot write")
    (shell.directory / "same").write_text("{}")
    shell.corcheck("run", "--html=same", "--json=same").assert_refused("two reports")
    assert (shell.directory / "same").read_text() == "{}"


def test_finding_is_told_once_with_its_cells(shell, unruly, browser):
    for name in ("one", "two"):
        shell.check("Throws", EXERCISED, f"area/{name}")
    shell.check("Throws", "EXERCISES: ThreadCreated\nCHECK: ThreadCreated", "other/idle")
    accepted = '[[suppress]]\nrule = "call.null-id"\nreason = "ticket 12"\n'
    accepted += (
        '[[suppress]]\nrule = "call.null-argument"\nscenario = "other/*"\nreason = "ticket 12"\n'
    )
    config = unruly.config(shell.directory, "null-output,no-id", accepted)
    ran = shell.run("area", "other", config, "--mode=default,server-gc", *REPORTS)
    shown = assert_verdict(browser, shell, ran, 1, "Failed", "4 of 6 scenario runs failed").unfold()

    (heading,), (told,) = shown.each("#findings h3"), shown.each("#findings article", FIELDS)
    assert "error call.null-argument (4 times)" in heading
    assert (
        f"vendor::pass_null() {unruly.SOURCE}:{unruly.line_of('/* the null')}" in told["Call site"]
    )
    cell = f".NET 10 {ran.json['scenarios'][0]['arch']}"
    assert told["Seen in"] == f"{cell}, {cell} server-gc\narea/one, area/two"
    assert told["Fix"] == catalogue.rules()["call.null-argument"].fix.replace("`", "")
    assert shell.finish(shell.start(["sh", "-c", told["Reproduce"]])).status == 1

    excuses = [each["Accepted"] for each in shown.each("#suppressed article", FIELDS)]
    assert [excuse.endswith("ticket 12") for excuse in excuses] == [True, True]
    (idle,) = shown.each("#not-exercised")
    assert "did not receive ThreadCreated" in idle
    assert "other/idle" in idle
    assert "id.handle-freed-twice\ta call of DestroyHandle" in shown.each("#rules")[0]
    costs = shown.each("#cost tbody tr", "[...e.cells].map(c => c.textContent).slice(0, 2)")
    assert costs == [[f"{c['kind']} {c['name']}", f"{c['calls']:,}"] for c in ran.json["cost"]]


def test_il_before_and_after(shell, browser):
    ran = shell.run(layout.CHECKS / "rewrite/line-numbers.check", "--fault=stale-branch", *REPORTS)
    shown = assert_verdict(browser, shell, ran, 1, "Failed", "1 of 1 scenario failed")
    (finding,) = (each for each in ran.json["findings"] if each["rule"] == "il.argument-index")
    before, after = shown.each("[id='il.argument-index-1'] figure", "e.textContent")
    assert f"{before}\n{after}" == finding["history"].replace("before:\n", "before").replace(
        "after:\n", "after"
    )
    (mark,) = shown.each("[id='il.argument-index-1'] mark")  # the new body has nothing of the old
    assert mark.strip() == "=> IL_000b: ldarg.1"
    assert "=> IL_000b: ldarg.1" in ran.out  # however long the listing before it
    folded = shown.each("[id='il.branch-target-1'] details mark", "e.textContent")
    assert [each.strip() for each in folded] == ["=> IL_000d: ret"]


def test_injection(shell, browser):
    check = layout.CHECKS / "exceptions/catch-in-caller.check"
    ran = shell.run(check, "--fault=assume-newest-info", "--inject", *REPORTS)
    facts = ran.json["injection"]
    failed = [each for each in facts["runs"] if each["outcome"] == "failed"]
    ground = f"{len(failed)} of {facts['injected']} injections failed"
    shown = assert_verdict(browser, shell, ran, 1, "Failed", ground).unfold()
    assert (
        "Plans injected: {injected}; survived: {survived}.".format_map(facts)
        in shown.each("#injection")[0]
    )
    cards = shown.each("#injection > article", FIELDS)
    assert cards
    assert {card["Replay"] for card in cards} <= {each["replay"] for each in failed}
    assert all(card["Finding"].startswith("app.crash") for card in cards)
    assert "app.crash" in shown.each("header")[0]


def test_injection_under_exec(shell, unruly, browser):
    ran = shell.exec(*unruly(), "--inject", *REPORTS, "--", *app_command("Throws"))
    injected = ran.json["injection"]["injected"]
    ground = f"1 of 1 process and {injected} of {injected} injections passed"
    shown = assert_verdict(browser, shell, ran, 0, "Passed", ground)
    survived = shown.each("#injection td:last-child", "parseInt(e.innerText)")
    assert sum(survived) == injected


def test_exec_lists_its_processes(shell, unruly, browser):
    twice = ["sh", "-c", '"$@"; "$@"', "-", *app_command("Throws")]
    ran = shell.exec(*unruly("null-output"), *REPORTS, "--", *twice)
    shown = assert_verdict(browser, shell, ran, 1, "Failed", "2 of 2 processes failed")
    rows = shown.each("#matrix tbody tr")
    assert [int(row.split()[1].rstrip(",")) for row in rows] == [
        s["pid"] for s in ran.json["scenarios"]
    ]
    (told,) = shown.each("#findings article", FIELDS)
    assert "page.html" not in told["Reproduce"]  # it would replace the page that gave it
    assert shell.finish(shell.start(["sh", "-c", told["Reproduce"]])).status == 1


def test_plain_pytest_writes_it_too(shell, browser):
    ran = shell.pytest("checks/threads/life.check", f"--html={shell.directory}/page.html")
    assert ran.status == ran.json["status"] == 0
    shown = opened(browser, shell)
    assert "Passed" in shown.each("h1")[0]
    assert "pytest itself reports on other assertions" in shown.each("header")[0]
    assert "of 95 callbacks checked" in shown.each("#callbacks")[0]


def big_run():
    """300 scenarios in six cells, of which two fail somewhere. Running them would take minutes."""
    results = []
    for arch, offset in (("x64", 0x10), ("arm64", 0x24)):
        site = Frame(f"/{arch}/libagent.so", offset, "on_load", "agent.c", 7)
        for major in (8, 9, 10):
            cell = Cell(Platform("linux", arch), major, label=f"net{major}-{arch}")
            for number in range(300):
                dead = Finding(catalogue.rules()["id.dead"], "a dead ID", stack=(site,))
                name = f"area{number % 15}/scenario-number-{number}"
                result = Result(name, cell, outcome=Outcome.PASSED)
                if number == 299 or (number, cell.label) == (150, "net9-arm64"):
                    result = result.but(outcome=Outcome.FAILED, findings=(dead,))
                elif number % 100 < 2:
                    outcome = (Outcome.SKIPPED, Outcome.NOT_EXERCISED)[number % 100]
                    result = result.but(outcome=outcome, reason="for a reason")
                results.append(result)
    results.sort(key=lambda result: (result.id, result.cell.label))
    subject = Subject(layout.ROOT / "libagent.so", "")
    return Account("run", subject, results, status_of(results), lambda r: f"{r.id} {r.cell.label}")


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("big"))
    (shell.directory / "page.html").write_text(page.render(big_run()), encoding="utf-8")
    return shell


def test_matrix_shows_failures_and_folds_the_rest(big, browser):
    shown = opened(browser, big)
    heads = [" ".join(head.split()) for head in shown.visible(".grid thead th")]
    assert heads[1:] == [f".NET {n} {arch}" for arch in ("x64", "arm64") for n in (8, 9, 10)]
    words = [cell[1:].strip() for cell in shown.visible(".grid tbody td")]
    assert words == ["passed"] * 4 + ["failed", "passed"] + ["failed"] * 6
    assert len(shown.visible(".area > summary")) == 15
    assert len(shown.unfold().visible(".grid tbody td")) == 1800
    assert set(shown.each(".command")) == {"area14/scenario-number-299 net8-x64"}  # not under QEMU
    (told,) = shown.each("#findings article", FIELDS)  # though each architecture has its own build
    assert ".NET 9 arm64\narea0/scenario-number-150, area14/scenario-number-299" in told["Seen in"]


def test_sites_on_one_line_stay_apart(tmp_path, browser):
    def next_to(finding):
        site = dataclasses.replace(finding.stack[0], offset=finding.stack[0].offset + 8)
        return dataclasses.replace(finding, stack=(site,))

    doubled = [r.but(findings=(*r.findings, *map(next_to, r.findings))) for r in big_run().results]
    account = dataclasses.replace(big_run(), results=doubled)
    (tmp_path / "page.html").write_text(page.render(account), encoding="utf-8")
    assert len(browser.open(tmp_path / "page.html").each("#findings article")) == 2


def test_pass_hides_no_failure_of_the_same_name(tmp_path, browser):
    results = [Result("own/test", outcome=outcome) for outcome in (Outcome.FAILED, Outcome.PASSED)]
    account = dataclasses.replace(big_run(), results=results)
    (tmp_path / "page.html").write_text(page.render(account), encoding="utf-8")
    assert browser.open(tmp_path / "page.html").visible(".grid .word") == ["failed"]


def test_cell_that_tested_nothing_is_named():
    results = [result for result in big_run().results if result.outcome is not Outcome.FAILED]
    results = [r for r in results if r.cell.label != "net8-arm64" or r.outcome is Outcome.SKIPPED]
    account = dataclasses.replace(big_run(), results=results, status=status_of(results))
    assert account.verdict()[0] == "Nothing was tested in net8-arm64"


def test_sweep_that_injected_nothing_is_no_pass():
    results = [Result("area/name", outcome=Outcome.PASSED, details=SOUND)]
    swept = Sweep(results, obstacle="an obstacle")
    account = dataclasses.replace(
        big_run(), results=results, swept=swept, status=status_of(results, [])
    )
    assert account.verdict() == ("Nothing was injected", "This is no pass: an obstacle.")


def test_fits_a_phone_and_fetches_nothing(big, browser):
    shown = opened(browser, big, width=360).unfold()
    assert shown.value("document.documentElement.scrollWidth <= innerWidth")
    assert set(shown.each("#matrix table", "e.offsetWidth <= e.parentNode.clientWidth")) == {True}
    assert (len(shown.requests()), shown.complaints(), shown.each("script")) == (1, [], [])


def test_each_outcome_has_its_own_sign_and_word(big, browser):
    shown = opened(browser, big)
    pairs = shown.each(".key .badge, .grid .badge", "[...e.children].map(c => c.textContent)")
    signs, words = zip(*set(map(tuple, pairs)), strict=True)
    assert len(signs) == len(set(signs)) == len(set(words)) == len(Outcome)


def test_keyboard_opens_a_fold_and_follows_a_link(big, browser):
    shown = opened(browser, big)

    def tab_to(selector):
        for _ in range(60):
            shown.press("Tab")
            if shown.value(f"document.activeElement.matches('{selector}:focus-visible')"):
                return shown.press("Enter")
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".area > summary")
    assert shown.each(".area", "e.open") == [True] + [False] * 14
    tab_to("#failures a")
    wait_until(lambda: shown.each(":target", "e.id") == ["id.dead-1"])


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    ]
    return sum(part * share for part, share in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_contrast(big, browser, scheme):
    shown = opened(browser, big, scheme=scheme).unfold()
    behind = "{ let b = e; while (getComputedStyle(b).backgroundColor.startsWith('rgba'))"
    behind += " b = b.parentNode; return getComputedStyle(b).backgroundColor }"
    pairs = shown.each("body *", f"[getComputedStyle(e).color, (() => {behind})()]")
    for ink, paper in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, (ink, paper)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (ink, paper)
        assert (luminance(paper) < 0.1) == (scheme == "dark")
