"""A result for each shape of the corpus, at the price of one process if all goes well.

The scenario of the whole corpus runs once in a session. If it is sound, each shape's result is read
from it. If not, each shape runs alone, so that one failure hides no other.
"""

import dataclasses
import fcntl
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from corcheck import checkfile, corpus, scenario
from corcheck.dotnet import Runtime
from corcheck.results import Outcome, Result
from corcheck.session import Context


def run(path: Path, runtime: Runtime, context: Context, *, whole_is_selected: bool) -> Result:
    def run_alone(chosen: Path) -> Result:
        return scenario.run(chosen, context.options, runtime, context.trial, context.workspace)

    file, shape = checkfile.split(path)
    if not whole_is_selected:
        result = run_alone(path)
    else:
        result = _once(file, runtime, context, run_alone)
        if shape and result.needs_attention and not result.not_loaded:
            result = run_alone(path)
        elif shape:
            result = _share_of(result, scenario.blank_result(path, runtime))
    if shape:
        _judge_shape(result, shape)
    result.shapes = {}
    return result


def _once(
    file: Path, runtime: Runtime, context: Context, run_alone: Callable[[Path], Result]
) -> Result:
    saved = (
        context.workspace.shared()
        / hashlib.sha256(os.fsencode(f"{runtime.label} {file}")).hexdigest()
    )
    with saved.open("a+", encoding="utf-8") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        stream.seek(0)
        if not (text := stream.read()):
            stream.write(text := run_alone(file).serialize())
    return Result.deserialize(text)


def _share_of(whole: Result, blank: Result) -> Result:
    """Findings and counts stay with the whole, so that none is reported twice."""
    facts = ("outcome", "reason", "app_exit", "runs", "loaded", "mask", "shapes")
    return dataclasses.replace(blank, **{name: getattr(whole, name) for name in facts})


def _judge_shape(result: Result, shape: str) -> None:
    result.methods = result.shapes.get(shape, [])
    if result.outcome is Outcome.PASSED and shape not in result.shapes:
        result.outcome, result.reason = Outcome.FAILED, "none of the shape's probes ran"
    judged = result.outcome in (Outcome.PASSED, Outcome.NOT_EXERCISED) and result.loaded
    if judged and (shortfall := corpus.shortfall(result.methods)):
        result.outcome, result.reason = Outcome.NOT_EXERCISED, shortfall
