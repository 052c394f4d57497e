"""Makes a task of each scenario. The shapes of the corpus cost one process if all goes well.

The whole corpus runs once in a session, for whichever task needs it first. A shape's task reads its
result from that, and runs the shape alone only if it finds none.
"""

import functools
import hashlib
import os
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from corcheck.checks import checkfile
from corcheck.judge.shapes import stages
from corcheck.model.result import Result
from corcheck.product import corpus
from corcheck.session import scenarios, shapes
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
    shared = {file: _Shared(session, file) for file in corpora}
    for work in (each for each in ordered if file_of[each] in corpora):
        shared[file_of[work]].wanted += filter(None, [checkfile.split(work.path)[1]])
    return {work: _task(session, work, shared.get(file_of[work])) for work in ordered}


@dataclass
class _Shared:
    session: Session
    file: Work
    wanted: list[str] = field(default_factory=list)

    @functools.cached_property
    def corpus(self) -> shapes.Corpus:
        """Through a file, since pytest's workers are no children of ours."""
        name = hashlib.sha256(os.fsencode(f"{self.file.cell} {self.file.path}")).hexdigest()
        with files.locked(self.session.workspace.shared() / name) as stream:
            if not (saved := stream.read()):
                stream.write(saved := pickle.dumps(self._run()))
        found: shapes.Corpus = pickle.loads(saved)
        return found

    def _run(self) -> shapes.Corpus:
        runtime = self.session.runtimes[self.file.cell]
        results: dict[str, Result] = {}

        def whole() -> Result:
            found = shapes.run(self.session, self.file.path, runtime, self.wanted)
            results.update(found.shapes)
            return found.whole

        return shapes.Corpus(Task(scenarios.blank(self.file.path, runtime), whole)(), results)


def _task(session: Session, work: Work, shared: _Shared | None) -> Task:
    runtime, shape = session.runtimes[work.cell], checkfile.split(work.path)[1]

    def run() -> Result:
        if session.options.no_layer:  # nothing tells the shapes, or a rewrite's stages, apart
            return scenarios.run(session, work.path, runtime)
        result = shared and (shared.corpus.shapes.get(shape) if shape else shared.corpus.whole)
        result = result or scenarios.run(session, work.path, runtime)
        return session.demanding(stages.judge(result, corpus.shapes()[shape]) if shape else result)

    return Task(scenarios.blank(work.path, runtime), run)
