"""Starts the generator of apps/Fuzz, and reads the plans that it writes."""

import functools
import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from corcheck.base.errors import SetupError
from corcheck.base.statuses import describe_exit
from corcheck.product import layout
from corcheck.runtimes import dotnet, environment

FIRST_WITH_ASYNC = 11
_QUICK = {"DOTNET_TieredCompilation": "1", "DOTNET_EnableWriteXorExecute": "0"}


@dataclass(frozen=True)
class Sample:
    """One generated method. apps/Runner/Fuzzing/Sample.cs reads it as a line."""

    number: int  # its line in the plan; in a whole program, its slot
    file: Path
    token: int
    caller: int
    ways: int  # that its branches can go
    name: str
    expected: Sequence[str] = ()  # INPUT=RESULT, with no profiler

    @property
    def needs_async(self) -> bool:
        """Its assembly has runtime-async methods."""
        return self.name.startswith("Fuzz.Async.")

    def line(self, file: Path | str) -> str:
        columns = (self.number, file, self.token, self.caller, self.ways, self.name, *self.expected)
        return "\t".join(map(str, columns)) + "\n"


@dataclass(frozen=True)
class Plan:
    samples: Sequence[Sample]
    having: Mapping[str, int]  # for each feature, a bit for each sample

    def features_of(self, sample: Sample) -> frozenset[str]:
        return frozenset(name for name, bits in self.having.items() if bits >> sample.number & 1)

    def count(self, numbers: Iterable[int]) -> Counter[str]:
        """How many of these samples have each feature. It names those that none has, too."""
        chosen = sum(1 << number for number in set(numbers))
        return Counter({name: (bits & chosen).bit_count() for name, bits in self.having.items()})


def program(seed: int, directory: Path, major: int = dotnet.DEFAULT_MAJOR) -> Plan:
    """For the runtime of this MAJOR version. Runtime-async methods come after all the others."""
    return _generate(directory, "program", str(seed), *["async"] * (major >= FIRST_WITH_ASYNC))


def alone(seed: int, slots: Sequence[int], directory: Path) -> Plan:
    """These methods of a program, each in an assembly by itself."""
    return _generate(directory, "alone", str(seed), *map(str, slots))


def simpler(sample: Sample, page: int, directory: Path) -> Plan:
    """Simpler versions of a method that is alone, the simplest first. Past the last page, none."""
    return _generate(directory, "simpler", str(sample.file.with_name("choices.json")), str(page))


@functools.cache
def _server(_owner: int) -> "subprocess.Popen[bytes]":
    """One for each process of ours. It ends when its input does."""
    return subprocess.Popen(
        dotnet.find().command(layout.built(layout.GENERATOR), "serve"),
        env=environment.for_scenario(os.environ) | _QUICK,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
    )


def _generate(directory: Path, command: str, *words: str) -> Plan:
    server = _server(os.getpid())
    assert server.stdin and server.stdout
    server.stdin.write(json.dumps([command, str(directory), *words]).encode() + b"\n")
    if (answer := server.stdout.readline().decode(errors="replace").strip()) != "0":
        _server.cache_clear()
        server.communicate()
        raise SetupError(f"cannot generate a program: {answer or describe_exit(server.returncode)}")
    samples = [
        Sample(int(number), directory / file, int(token), int(caller), int(ways), name)
        for number, file, token, caller, ways, name in rows(directory / "plan.tsv")
    ]
    return Plan(samples, {name: int(bits, 16) for name, bits in rows(directory / "features.tsv")})


def rows(path: Path) -> list[list[str]]:
    """A last line that a crash has cut short is left out."""
    return [line.split("\t") for line in path.read_text("utf-8", "replace").split("\n")[:-1]]
