"""The command lines that reports give for seeing a result again."""

from collections.abc import Callable, Iterable

from corcheck.base.text import command_line
from corcheck.model.result import Result
from corcheck.product import layout
from corcheck.session.options import Options

Reproduce = Callable[[Result], str]


def our_command(words: Iterable[str]) -> str:
    return command_line([layout.command(), *words])


def of_scenarios(options: Options) -> Reproduce:
    words = options.verdict_arguments()

    def reproduce(result: Result) -> str:
        if result.file is None:  # a requirement, which is about the whole run
            return our_command(["run", *words, *result.cell.arguments])
        own = [*result.cell.arguments, *replay_words(result)]
        path = layout.as_argument(result.file.path)
        return result.file.rerun or our_command(["run", path, *words, *own])

    return reproduce


def replay_words(result: Result) -> list[str]:
    return ["--replay", result.injection.key] if result.injection else []
