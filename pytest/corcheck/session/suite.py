"""Makes a task of each scenario. The shapes of the corpus cost one process if all goes well.

The scenario of the whole corpus runs once in a session. If it is sound, each shape's result is read
from it. If not, each shape runs alone, so that one failure hides no other.
"""

import hashlib
import os
import pickle
from collections.abc import Sequence
from pathlib import Path

from corcheck.checks import checkfile
from corcheck.judge import shapes
from corcheck.model.result import Result
from corcheck.product import corpus
from corcheck.runtimes.dotnet import Runtime
from corcheck.session import scenarios
from corcheck.session.context import Session
from corcheck.session.executor import Task
from corcheck.session.work import Work
from corcheck.system import files


def tasks(session: Session, works: Sequence[Work]) -> dict[Work, Task]:
    """In the order to start them.

    A worker that got a shape before its corpus could only wait. A soak may last until its time is
    up, and at the end it would leave the other workers idle.
    """
    file_of = {work: Work(checkfile.split(work.path)[0], work.cell) for work in works}
    corpora = {file for work, file in file_of.items() if file != work and file in file_of}

    def order(work: Work) -> tuple[bool, bool, bool, Path, str]:
        is_soak = work.path.parent.name == "soak"
        return file_of[work] != work, work not in corpora, not is_soak, work.path, work.cell

    ordered = sorted(file_of, key=order)
    return {work: _task(session, work, shared=file_of[work] in corpora) for work in ordered}


def _task(session: Session, work: Work, *, shared: bool) -> Task:
    runtime, (file, shape) = session.runtimes[work.cell], checkfile.split(work.path)
    blank = scenarios.blank(work.path, runtime)

    def run() -> Result:
        if not shared:
            result = scenarios.run(session, work.path, runtime)
        else:
            result = _once(session, file, runtime)
            if shape and not shapes.speaks_for_all(result):
                result = scenarios.run(session, work.path, runtime)
            elif shape:
                result = shapes.share(result, blank)
        return session.demanding(shapes.judge(result, corpus.shapes()[shape]) if shape else result)

    return Task(blank, run)


def _once(session: Session, file: Path, runtime: Runtime) -> Result:
    """Through a file, since pytest's workers are no children of ours."""
    name = hashlib.sha256(os.fsencode(f"{runtime.label} {file}")).hexdigest()
    with files.locked(session.workspace.shared() / name) as stream:
        if not (saved := stream.read()):
            task = Task(
                scenarios.blank(file, runtime), lambda: scenarios.run(session, file, runtime)
            )
            stream.write(saved := pickle.dumps(task()))
    result: Result = pickle.loads(saved)
    return result
