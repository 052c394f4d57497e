"""Runs the corpus with the subject that rewrites when and how it is told."""

import launching
from corcheck.product import layout

CORPUS = layout.CHECKS / "shapes/corpus.check"
SUBJECT = launching.subject("rewriting")


def run(shell, *arguments, **settings):
    variables = [f"--env=REWRITING_{name.upper()}={value}" for name, value in settings.items()]
    return shell.run(
        *arguments, "--profiler", SUBJECT.library, "--clsid", SUBJECT.clsid, *variables
    )


def outcomes(ran):
    return {each["id"].removeprefix("shapes/"): each["outcome"] for each in ran.json["scenarios"]}
