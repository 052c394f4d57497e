"""The `corcheck` command line. Each command imports what it needs, so that --help is quick."""

import argparse
import sys
from typing import NoReturn

from corcheck.base.errors import SetupError, Status, cause_of, signal_of, unknown
from corcheck.base.text import indented, tell
from corcheck.system import streams

_STATUSES = """exit status:
  0  passed
  1  a finding or a failed check
  2  bad usage, bad input or a problem with the set-up
  3  nothing was tested, or the profiler did not load"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str, usage: str | None = None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, usage, description, epilog, formatter_class=layout, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see {self.prog} --help)")


def _run(parser: _Parser, words: list[str]) -> int:
    from corcheck.session import arguments

    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="check files, or directories of them (the suite)")
    add(
        "-k",
        dest="keywords",
        metavar="EXPR",
        default="",
        help="only scenarios whose AREA/NAME matches",
    )
    arguments.declare_scenarios(add)
    arguments.declare_injection(add)
    arguments.declare_reports(add)
    arguments.declare_verbose(add)
    add("--coverage", metavar="FILE", type=arguments.path, help="write the coverage as Markdown")
    add("--jobs", metavar="N", type=arguments.count, help="scenarios at a time (one for each core)")
    parsed = parser.parse_intermixed_args(words)
    from corcheck.commands import run

    return run.main(vars(parsed))


def _with_command(parser: _Parser, words: list[str]) -> argparse.Namespace:
    parser.add_argument("command", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    parsed = parser.parse_args(words)
    if parsed.command[:1] == ["--"]:
        del parsed.command[0]
    return parsed


def _exec(parser: _Parser, words: list[str]) -> int:
    from corcheck.session import arguments

    parser.usage = "%(prog)s SUBJECT [OPTIONS] -- COMMAND..."
    add = parser.add_argument
    arguments.declare_subject(add)
    arguments.declare_judging(add)
    arguments.declare_injection(add)
    arguments.declare_ending(add)
    arguments.declare_lending(add)
    rerun = "rerun the command with no profiler, and if need be with no layer, to assign blame"
    add("--control", action="store_true", help=rerun)
    add("--keep", metavar="DIR", type=arguments.path, help="keep the run's files in DIR/exec/N")
    add("--no-layer", action="store_true", help="load the profiler directly; check only the exit")
    add("--timeout", metavar="S", type=arguments.seconds, help="kill the app after S seconds")
    arguments.declare_reports(add)
    arguments.declare_verbose(add)
    parsed = _with_command(parser, words)
    from corcheck.commands import execute

    return execute.main(vars(parsed))


def _init(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import init

    init.declare(parser.add_argument)
    return init.main(vars(parser.parse_args(words)))


def _doctor(parser: _Parser, words: list[str]) -> int:
    from corcheck.session import arguments

    add = parser.add_argument
    arguments.declare_subject(add)
    arguments.declare_one_runtime(add)
    arguments.declare_registry(add)
    add("--timeout", metavar="S", type=arguments.seconds, help="kill the app after S seconds (20)")
    add("--json", metavar="FILE", type=arguments.path, help="write the result as JSON")
    parsed = parser.parse_args(words)
    from corcheck.commands import doctor

    return doctor.main(vars(parsed))


def _record(parser: _Parser, words: list[str]) -> int:
    from corcheck.product import events
    from corcheck.session import arguments

    parser.usage = "%(prog)s [OPTIONS] -o FILE -- COMMAND..."
    add = parser.add_argument
    add("-o", dest="output", metavar="FILE", type=arguments.path, required=True, help="the trace")
    groups = f"any of {', '.join(events.GROUPS)} ({events.DEFAULT})"
    add("--events", metavar="LIST", default=events.DEFAULT, help=groups)
    for option, effect in (("--include", "only of"), ("--exclude", "not of")):
        description = f"record calls {effect} methods like 'Ns.Type::Method(*)'; may repeat"
        add(option, metavar="PAT", action="append", default=[], help=description)
    arguments.declare_lending(add)
    add("--max-size", metavar="SIZE", help="stop recording at this size, such as 500M")
    add("--deterministic", action="store_true", help="use the suite's runtime settings")
    add("--timeout", metavar="S", type=arguments.seconds, help="kill the app after S seconds")
    add("--json", metavar="FILE", type=arguments.path, help="write the result as JSON")
    parsed = _with_command(parser, words)
    from corcheck.commands import record

    return record.main(parsed)


def _show(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import show

    show.declare(parser.add_argument)
    return show.main(parser.parse_args(words))


def _fuzz(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import fuzz

    fuzz.declare(parser.add_argument)
    return fuzz.main(vars(parser.parse_args(words)))


def _explore(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import explore

    explore.declare(parser.add_argument)
    return explore.main(vars(parser.parse_intermixed_args(words)))


def _overhead(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import overhead

    parser.usage = "%(prog)s SUBJECT [OPTIONS] [-- COMMAND...]"
    overhead.declare(parser.add_argument)
    return overhead.main(vars(_with_command(parser, words)))


def _repro(parser: _Parser, words: list[str]) -> int:
    from corcheck import repros
    from corcheck.session import arguments

    add = parser.add_argument
    add("name", nargs="?", metavar="NAME", help="the repro to run; without one, list them")
    add("--json", metavar="FILE", type=arguments.path, help="write the result as JSON")
    # The name decides which other options there are, and may stand after them.
    first = [word for word in words[:1] if not word.startswith("-")]
    name = next(iter(first + [word for word in words if word in repros.REPROS]), None)
    if name is None:
        parser.epilog = f"repros:\n{indented(repros.listing())}\n\n{parser.epilog}"
    else:
        repros.load(name).declare(add)
        parser.prog += f" {name}"
        parser.description = repros.REPROS[name][1]
    if name != "gc-overload" and "--os" in (word.partition("=")[0] for word in words):
        raise SetupError("the repros run only on this machine's own system; drop --os")
    parsed = parser.parse_intermixed_args(words)
    if parsed.name is None:
        return repros.list_all(parsed.json)
    return repros.load(parsed.name).main(parsed)


def _rules(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import listings
    from corcheck.session import arguments

    parser.add_argument("rule", nargs="?", metavar="ID", help="explain this rule")
    parser.add_argument(
        "--json", metavar="FILE", type=arguments.path, help="write the list as JSON"
    )
    return listings.list_rules(parser.parse_args(words))


def _faults(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import listings
    from corcheck.session import arguments

    parser.add_argument("name", nargs="?", metavar="NAME", help="only this fault")
    parser.add_argument(
        "--json", metavar="FILE", type=arguments.path, help="write the list as JSON"
    )
    return listings.list_faults(parser.parse_args(words))


def _targets(parser: _Parser, words: list[str]) -> int:
    from corcheck.commands import listings
    from corcheck.session import arguments

    assemblies = "list the methods of these assemblies or directories, as explore offers them"
    parser.add_argument("paths", nargs="*", metavar="ASSEMBLY", help=assemblies)
    parser.add_argument(
        "--json", metavar="FILE", type=arguments.path, help="write the list as JSON"
    )
    return listings.list_targets(parser.parse_intermixed_args(words))


# Each command's function, summary and example.
_COMMANDS = {
    "init": (
        _init,
        "write a config from a profiler's library, or from this shell, and try it",
        "init build/libagent.so -o profiler.toml",
    ),
    "run": (
        _run,
        "run the conformance suite",
        "run --config profiler.toml -k 'gc or jit' --html report.html",
    ),
    "exec": (
        _exec,
        "check a profiler in your own app",
        "exec --config profiler.toml -- dotnet test",
    ),
    "fuzz": (
        _fuzz,
        "compare generated programs with and without a profiler, and shrink each failure",
        "fuzz --config profiler.toml --seconds 300 -o failures",
    ),
    "explore": (
        _explore,
        "have a profiler rewrite every method of real assemblies, and verify each",
        "explore --config profiler.toml bin/Release/net8.0",
    ),
    "overhead": (
        _overhead,
        "measure what a profiler costs a web server, or your own command",
        "overhead --config profiler.toml --html overhead.html",
    ),
    "doctor": (
        _doctor,
        "say what a profiler does, or why it does not load; with none named, this shell's",
        "doctor --config profiler.toml",
    ),
    "record": (_record, "trace any .NET app", "record -o app.trace -- dotnet app.dll"),
    "show": (_show, "print a trace", "show app.trace --format canonical"),
    "repro": (
        _repro,
        "reproduce a known production problem, or list them",
        "repro gc-overload --html overload.html",
    ),
    "rules": (_rules, "list the rules behind findings, or explain one", "rules id.dead"),
    "faults": (_faults, "list the faults for run --fault", "faults"),
    "targets": (_targets, "list the methods to instrument", "targets --json targets.json"),
}


def _dispatch(words: list[str]) -> int:
    if not words:
        raise SetupError(f"expected a command: {', '.join(_COMMANDS)} (see corcheck --help)")
    if words[0] in ("-h", "--help"):
        print("usage: corcheck COMMAND [--help] ...\n\nTests for .NET profilers.\n\ncommands:")
        for name, (_, summary, _) in _COMMANDS.items():
            print(f"  {name:9}{summary}")
        print("\nexamples:", *(f"corcheck {each}" for *_, each in _COMMANDS.values()), sep="\n  ")
        print(f"\n{_STATUSES}")
        return Status.PASSED
    if words[0] not in _COMMANDS:
        raise SetupError(unknown("command", words[0], _COMMANDS))
    command, summary, example = _COMMANDS[words[0]]
    parser = _Parser(f"corcheck {words[0]}", summary, f"example:\n  corcheck {example}")
    from corcheck.subjects import own_launcher

    with own_launcher.scope():
        return command(parser, words[1:])


def main() -> int:
    outlets = streams.guard()
    status = _status_of(sys.argv[1:])
    sys.stdout.flush()
    failed = [outlet for outlet in outlets if outlet.error]
    if not failed or status > 128:
        return status
    if all(isinstance(outlet.error, BrokenPipeError) for outlet in failed):
        return streams.READER_GONE
    tell(outlet.complaint for outlet in failed)
    return Status.ERROR


def _status_of(words: list[str]) -> int:
    try:
        return int(_dispatch(words))
    except SystemExit as request:  # from --help
        return int(request.code or 0)
    except KeyboardInterrupt as interrupt:
        print("\ncorcheck: interrupted", file=sys.stderr)
        return 128 + signal_of(interrupt)
    except BrokenPipeError:
        return streams.READER_GONE
    except (SetupError, OSError) as error:
        cause = cause_of(error)
    except MemoryError:
        cause = "out of memory"
    tell([cause])  # only now has the exception let go of what filled the memory
    return Status.ERROR
