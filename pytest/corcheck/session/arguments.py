"""The options that the commands and plain pytest share, and how they become an Options.

ADD is argparse's add_argument or pytest's addoption. What it parses stays plain strings and
numbers, because xdist sends them to its workers.
"""

import argparse
import dataclasses
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from corcheck.base.errors import SetupError, unknown
from corcheck.inject import replay_key, sweep
from corcheck.inject.sweep import Request
from corcheck.model import watch
from corcheck.model.cell import MUSL, SYSTEMS, WINDOWS
from corcheck.model.ending import Stop
from corcheck.model.subject import Subject
from corcheck.runtimes import dotnet, environment, matrix, modes
from corcheck.session import shards
from corcheck.session.options import Options
from corcheck.subjects import naming

Add = Callable[..., object]
Values = Mapping[str, Any]  # by argparse's names; a command lacks those that it does not take

EXIT_CODES = "an exit status from 0 to 255, or with --os windows up to 0xFFFFFFFF"
REPORTS = {
    "--json": "JSON",
    "--junit": "JUnit XML",
    "--html": "one web page",
    "--sarif": "SARIF, for code scanning",
}

_MAX_SECONDS = 10_000_000
_NEEDS_PROFILER = "needs a profiler: --profiler and --clsid, --config or --fault"


def declare_subject(add: Add) -> None:
    add("--profiler", metavar="LIB", type=file, help="test this profiler library; needs --clsid")
    add("--clsid", metavar="GUID", help="the profiler's CLSID, with or without braces")
    described = "test the profiler that this TOML file describes"
    add("--config", metavar="FILE", type=file, help=described)
    add("--fault", metavar="NAME", help="test corcheck's misbehaving profiler, with this bug")
    variables = "set a variable for the apps; K= unsets"
    add("--env", metavar="K=V", type=setting, action="append", help=variables)


def declare_judging(add: Add) -> None:
    baseline = "fail only on findings that this earlier --json report lacks"
    add("--baseline", metavar="FILE", type=path, help=baseline)
    abort = "abort the app at the first error, for a debugger or a core dump"
    add("--abort-on-finding", action="store_true", help=abort)
    attach = "start each app with no profiler, and attach the profiler to it"
    add("--attach", action="store_true", help=attach)
    inside = (
        f"look inside the profiler: all, none, or some of {', '.join(watch.FAMILIES)}"
        f" (all; under exec, {','.join(watch.CHEAP)})"
    )
    add("--watch", metavar="LIST", type=watch_list, help=inside)


def declare_injection(add: Add) -> None:
    inject = "also run with each of the profiler's API calls failing, and with awkward timings"
    add("--inject", action="store_true", help=inject)
    budget = "with --inject, stop injecting after S seconds; the likeliest plans run first"
    add("--inject-budget", metavar="S", type=seconds, help=budget)
    kinds = "with --inject, only these kinds of plan, such as failure,shutdown or no-malloc"
    add("--inject-kinds", metavar="LIST", help=kinds)
    add("--seed", metavar="N", type=seed, help="with --inject, choose other delays (0)")
    add("--replay", metavar="KEY", help="make one injection again, from the key in a report")


def declare_ending(add: Add) -> None:
    expect = "fail unless the command ends with status N; use 0 to wrap a test step"
    add("--expect-exit", metavar="N", type=_exit_code, help=expect)
    stop = "for a server: send SIGTERM after S seconds, and judge how it ends"
    add("--stop-after", metavar="S", type=seconds, help=stop)
    grace = f"seconds for the app to end in, after a signal to stop ({Stop.grace:g})"
    add("--grace", metavar="S", type=seconds, help=grace)


def declare_platforms(add: Add) -> None:
    add("--os", metavar="LIST", help=f"{', '.join(SYSTEMS)}; the last two on x64 (this machine's)")
    add("--arch", metavar="LIST", help="x64, arm64; the latter needs QEMU on x64 (this machine's)")


def declare_lending(add: Add) -> None:
    """For a user's command."""
    system = f"with {MUSL} or {WINDOWS}, `dotnet` in the command is that runtime (this machine's)"
    add("--os", dest="one_os", metavar="NAME", help=system)
    version = "the version or path of the runtime that `dotnet` is in the command (the app's own)"
    add("--runtime", dest="one_runtime", metavar="ONE", help=version)


def declare_scenarios(add: Add) -> None:
    declare_subject(add)
    declare_judging(add)
    direct = "load the profiler directly, and check only the app's own results and ending"
    add("--no-layer", action="store_true", help=direct)
    repeat = "run each scenario N times, and say how often it failed"
    add("--repeat", metavar="N", type=count, default=1, help=repeat)
    timeout = "kill an app after S seconds (20; 200 under QEMU)"
    add("--timeout", metavar="S", type=seconds, help=timeout)
    runtimes = f"{dotnet.LISTED_MAJORS}, whole versions or paths; missing ones are fetched (10)"
    add("--runtime", metavar="LIST", default=str(dotnet.DEFAULT_MAJOR), help=runtimes)
    declare_platforms(add)
    names = f"{', '.join(modes.SETTINGS)}; + joins several into one"
    add("--mode", metavar="LIST", default=modes.DEFAULT, help=names)
    add("--shard", metavar="I/N", type=shards.validated, help="run part I of N, as one of N jobs")
    keep = "keep each scenario's trace and logs in DIR/AREA/NAME"
    add("--keep", metavar="DIR", type=path, help=keep)


def declare_one_runtime(add: Add) -> None:
    one = f"{dotnet.LISTED_MAJORS}, a whole version or a path; a missing one is fetched (10)"
    add("--runtime", metavar="ONE", dest="one_runtime", help=one)
    add("--os", metavar="NAME", dest="one_os", help=f"{', '.join(SYSTEMS)} (this machine's)")


def declare_registry(add: Add) -> None:
    added = "with --os windows, first import this .reg file or register this DLL; may repeat"
    add("--registry", metavar="FILE", type=file, action="append", help=added)


def declare_reports(add: Add) -> None:
    for option, form in REPORTS.items():
        add(option, metavar="FILE", type=path, help=f"write the results as {form}")


def declare_verbose(add: Add) -> None:
    """Not for plain pytest, which has its own."""
    lists = "also list all that was and was not tested, and what the profiler cost"
    add("-v", "--verbose", action="store_true", help=lists)


def read(values: Values, *, any_clsid: bool = False) -> Options:
    """With ANY_CLSID, a malformed one is kept as it is written."""
    settings = tuple(map(environment.parse_setting, values["env"] or []))
    library, identity, config, fault = (values[k] for k in ("profiler", "clsid", "config", "fault"))
    subject = naming.named(library, identity, config, fault, settings, any_clsid=any_clsid)
    chosen = choices(values) if "runtime" in values else []
    injects = values.get("inject") or values.get("replay") is not None
    if subject is None and injects and chosen and not values.get("no_layer"):
        subject = naming.reference()  # injection needs the layer, so it goes under that
    for option in ("baseline", "abort_on_finding", "attach", "watch", "no_layer"):
        if subject is None and values.get(option):
            raise SetupError(f"--{option.replace('_', '-')} {_NEEDS_PROFILER}")
    return Options(
        subject,
        settings,
        baseline=optional_path(values.get("baseline")),
        abort_on_finding=values.get("abort_on_finding", False),
        attach=values.get("attach", False),
        watch=_families(values["watch"]) if values.get("watch") else None,
        timeout=values.get("timeout"),
        injection=_injection(values, subject, chosen),
        choices=chosen,
        matrix_arguments=[
            f"--{k}={values[k]}" for k in ("runtime", "os", "arch", "mode") if values.get(k)
        ],
        repeat=values.get("repeat", 1),
        shard=shards.parse(values["shard"]) if values.get("shard") else None,
        keep=optional_path(values.get("keep")),
        jobs=values.get("jobs"),
        control=values.get("control", False),
        no_layer=values.get("no_layer", False),
        expected_exit=values.get("expect_exit"),
        stop=Stop(values.get("stop_after"), values.get("grace") or Stop.grace),
    )


def read_layered(values: Values) -> Options:
    """With no subject, the reference goes under the layer, since that is what checks a rewrite."""
    if any(values[name] is not None for name in ("profiler", "clsid", "config", "fault")):
        return read(values)
    subject = naming.reference()
    named = {"profiler": str(subject.library), "clsid": subject.clsid}
    return dataclasses.replace(
        read({**values, **named}), subject=dataclasses.replace(subject, arguments=())
    )


def choices(values: Values) -> list[matrix.Choice]:
    return matrix.choices(values["runtime"], values["arch"], values["mode"], values["os"])


def _injection(
    values: Values, subject: Subject | None, chosen: list[matrix.Choice]
) -> Request | None:
    key = values.get("replay")
    for option in ("inject_budget", "inject_kinds"):
        if values.get(option) is not None and (key is not None or not values["inject"]):
            raise SetupError(f"--{option.replace('_', '-')} needs --inject, and no --replay")
    if not values.get("inject") and key is None:
        if values.get("seed") is not None:
            raise SetupError("--seed needs --inject")
        return None
    if subject is None:
        raise SetupError(f"{'--inject' if key is None else '--replay'} {_NEEDS_PROFILER}")
    if key is None:
        return sweep.request(values["seed"] or 0, values["inject_kinds"], values["inject_budget"])
    if len(chosen) > 1:
        raise SetupError("--replay needs the one runtime, platform and mode of its key")
    if not chosen:  # a user's command
        wanted = values["one_runtime"] or str(dotnet.DEFAULT_MAJOR)
        chosen = matrix.choices(wanted, None, modes.DEFAULT, values["one_os"])
    tested = subject.on(chosen[0].platform)
    return Request(0, *replay_key.read(key, tested.library))


def optional_path(text: str | None) -> Path | None:
    return Path(text) if text else None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not '{text}'")
    return int(text)


def seconds(text: str) -> float:
    try:
        if 0 < float(text) <= _MAX_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected seconds above 0, up to {_MAX_SECONDS}: '{text}'")


def path(text: str) -> str:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return os.path.join(os.getcwd(), text)


def file(text: str) -> str:
    """A shell leaves the ~ of --profiler=~/lib.so alone."""
    return str(Path(path(os.path.expanduser(text))))


def status(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or len(text) > 3 or int(text) > 255:
        raise argparse.ArgumentTypeError(f"expected an exit status from 0 to 255, not '{text}'")
    return int(text)


def _exit_code(text: str) -> int:
    """Windows' have 32 bits. exec refuses those for any other system."""
    if re.fullmatch(r"[0-9]{1,10}|0x[0-9a-fA-F]{1,8}", text):
        code = int(text, 16 if "x" in text else 10)
        if code < 1 << 32:
            return code
    raise argparse.ArgumentTypeError(f"expected {EXIT_CODES}, not '{text}'")


def seed(text: str) -> int:
    if not text.isascii() or not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError(f"expected a whole number of up to 18 digits: '{text}'")
    return int(text)


def _families(text: str) -> watch.Families:
    names = text.split(",")
    return tuple(name for name in watch.FAMILIES if name in names or "all" in names)


def watch_list(text: str) -> str:
    known = ("all", "none", *watch.FAMILIES)
    for name in text.split(","):
        if name not in known:
            raise argparse.ArgumentTypeError(unknown("family", name, known))
    if "none" in text.split(",") and text != "none":
        raise argparse.ArgumentTypeError(f"none cannot be combined with others: '{text}'")
    return text


def setting(text: str) -> str:
    try:
        environment.parse_setting(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text
