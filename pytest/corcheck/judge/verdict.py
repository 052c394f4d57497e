"""The way in to the judge. A pass needs proof of every step, not just an absence of errors."""

from corcheck.judge import command, reference, scenario
from corcheck.judge.terms import Terms
from corcheck.model.evidence import Evidence, Profiling
from corcheck.model.result import Result


def judge(evidence: Evidence, terms: Terms) -> list[Result]:
    """One result for a scenario; for any other app, one for each of its .NET processes."""
    if evidence.scenario is None:
        return command.judge(evidence, terms)
    if evidence.profiling is Profiling.REFERENCE:
        return [reference.judge(evidence, evidence.scenario, terms)]
    if evidence.profiling is Profiling.LAYERED:
        return [scenario.under_layer(evidence, evidence.scenario, terms)]
    return [scenario.by_ending_alone(evidence, evidence.scenario, terms)]
