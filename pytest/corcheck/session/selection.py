"""Which scenarios `corcheck run` runs, and in which cells."""

import os
from collections.abc import Sequence
from pathlib import Path

from corcheck.base.errors import SetupError, unknown
from corcheck.checks import checkfile
from corcheck.product import layout
from corcheck.session import keywords
from corcheck.session.options import Options
from corcheck.session.work import Work, without_later_shapes


def select(paths: Sequence[str], expression: str, options: Options) -> list[Work]:
    """EXPRESSION is that of -k, or empty."""
    files = _find_files([layout.from_argument(Path(name)) for name in paths] or [layout.CHECKS])
    replayed = options.injection.scenario if options.injection else None
    if replayed and not paths and not expression:
        by_id = {checkfile.scenario_id(file): file for file in files}
        if replayed not in by_id:
            raise SetupError(f"--replay: {unknown('scenario', replayed, by_id)}")
        files = [by_id[replayed]]
    works = [Work(file, choice.label) for choice in options.choices for file in files]
    if expression.strip():
        matches, among_cells = keywords.matcher(expression), len(options.choices) > 1
        works = [work for work in works if matches(work.name(among_cells=among_cells))]
    works = without_later_shapes(works, options.choices)
    if options.no_layer:  # the whole corpus has its shapes in it, and gives them no results
        chosen = set(works)
        whole = {work: Work(checkfile.split(work.path)[0], work.cell) for work in works}
        works = [work for work in works if whole[work] == work or whole[work] not in chosen]
    return options.shard.take(works, lambda work: work.group) if options.shard else works


def why_none(expression: str, options: Options) -> str:
    cause = f"no scenario matches -k '{expression}'" if expression else "no check file found"
    return cause + " in this shard" * bool(options.shard)


def _find_files(paths: Sequence[Path]) -> list[Path]:
    by_id: dict[str, Path] = {}
    for given in paths:
        path = Path(os.path.abspath(given))
        whole, shape = checkfile.split(path)
        if shape and whole.is_file():
            if path not in checkfile.shape_paths(whole):
                known = map(checkfile.scenario_name, checkfile.shape_paths(whole))
                raise SetupError(f"{given}: {unknown('shape', shape, list(known))}")
            found = [path]
        elif path.is_dir():
            found = [file for file in path.rglob(f"*{checkfile.SUFFIX}") if file.is_file()]
        elif not path.exists():
            raise SetupError(f"{given}: no such file or directory")
        elif path.suffix != checkfile.SUFFIX or not path.is_file():
            raise SetupError(f"{given}: not a {checkfile.SUFFIX} file")
        else:
            found = [path]
        for file in (each for one in found for each in (one, *checkfile.shape_paths(one))):
            name = checkfile.scenario_id(file)
            first = checkfile.split(by_id.setdefault(name, file))[0]
            if not first.samefile(checkfile.split(file)[0]):
                raise SetupError(f"two scenarios are named {name}: {by_id[name]} and {file}")
    return [by_id[name] for name in sorted(by_id)]
