"""Which scenarios `corcheck run` runs, and in which cells."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from corcheck import checkfile, layout, options, pytest_driver, sweep
from corcheck.errors import SetupError, unknown
from corcheck.work import Work


def select(
    arguments: argparse.Namespace, request: sweep.Request | None, chosen: options.Options
) -> list[Work]:
    files = _chosen_files(arguments, request)
    works = [Work(file, cell.label) for cell in chosen.cells() for file in files]
    if arguments.keywords:
        works = pytest_driver.matching(works, arguments.keywords)
    return chosen.shard.take(works, lambda work: work.group) if chosen.shard else works


def _chosen_files(arguments: argparse.Namespace, request: sweep.Request | None) -> list[Path]:
    named = [layout.from_argument(Path(name)) for name in arguments.paths]
    files = _find_files(named or [layout.CHECKS])
    if request and request.scenario and not arguments.paths and not arguments.keywords:
        by_id = {checkfile.scenario_id(file): file for file in files}
        if request.scenario not in by_id:
            raise SetupError(f"--replay: {unknown('scenario', request.scenario, by_id)}")
        return [by_id[request.scenario]]
    return files


def why_none(arguments: argparse.Namespace, chosen: options.Options) -> str:
    keywords = arguments.keywords
    cause = f"no scenario matches -k '{keywords}'" if keywords else "no check file found"
    return cause + " in this shard" * bool(chosen.shard)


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
