"""The page that --html writes for a run: the verdict first, and then the evidence."""

from corcheck import htmlpage
from corcheck.account import Account
from corcheck.htmlpage import tag
from corcheck.page import failures, findings, injection, matrix, reach, verdict
from corcheck.page.style import STYLE


def render(account: Account) -> str:
    found = findings.Catalogue(account)
    failed = failures.Catalogue(account, found)
    # Each is an anchor, a heading, and its content, which is empty if there is nothing to say.
    sections = [
        ("matrix", *matrix.section(account, failed)),
        ("findings", "Findings", found.standing()),
        ("failures", "Failures", failed.section()),
        ("injection", "Injection", injection.section(account)),
        ("suppressed", "Suppressed", found.suppressed()),
        ("not-exercised", "Not exercised", reach.not_exercised(account)),
        ("rules", "Rules", reach.rules_checked(account)),
        ("callbacks", "Callbacks", reach.callbacks(account)),
        ("cost", "Cost", reach.cost(account)),
    ]
    shown = [section for section in sections if section[2]]
    links = (tag("a", heading, href=f"#{anchor}") for anchor, heading, _ in shown)
    body = (tag("section", tag("h2", title), *parts, id=anchor) for anchor, title, parts in shown)
    return htmlpage.document(
        f"{account.verdict()[0]}: corcheck",
        verdict.header(account, found),
        tag("nav", *links, aria_label="Sections") if shown else "",
        tag("main", *body),
        style=STYLE,
    )
