"""The way in to the judge. A pass needs proof of every step, not just an absence of errors."""

import dataclasses

from corcheck.judge import command, reference, scenario, shortage
from corcheck.judge.terms import Terms
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.result import Result


def judge(evidence: Evidence, terms: Terms) -> list[Result]:
    """One result for a scenario; for any other app, one for each of its .NET processes."""
    if terms.blank.injection:
        terms = dataclasses.replace(terms, ended_on_purpose=shortage.ended_on_purpose(evidence))
    if evidence.scenario is None:
        return command.judge(evidence, terms)
    if evidence.profiling is Profiling.REFERENCE:
        return [reference.judge(evidence, evidence.scenario, terms)]
    if evidence.profiling is Profiling.LAYERED:
        return [scenario.under_layer(evidence, evidence.scenario, terms)]
    return [scenario.by_ending_alone(evidence, evidence.scenario, terms)]
