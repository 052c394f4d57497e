"""Each output of the API table whose size varies gets an oversized value in a `metadata` scenario.

The sizes are those that a profiler is given: profiler/tests/subjects/measurer.c asks for them.
"""

import re

import pytest

import launching
from corcheck.product import layout

TEXT, LIST = 4096, 1024  # the usual buffers are no larger

# Outputs that stay below those sizes, with the size that they must reach.
LIMITED = {
    "GetVersionString.version": (254, "the format has room for no more"),
    "GetArrayObjectInfo.lengths": (32, "an array has no more dimensions"),
    "GetArrayObjectInfo.lower_bounds": (32, "an array has no more dimensions"),
    "GetGenerationBounds.ranges": (257, "each region takes 1 MiB"),
    "Next.threads": (257, "more would slow the suite, and near a container's limit"),
    "Next.modules": (257, "more would slow the suite"),
    "Next.functions": (257, "more would slow the suite"),
}
_PARTS = "a method has at most a hot and a cold part"
_SAVED = "GetSaveSize gives the size, and metadata/counts has a module of megabytes"
# Outputs whose size no app decides.
UNPROVOKED = {
    "GetAppDomainInfo.name": "the host names the one AppDomain",
    "GetAppDomainsContainingModule.domains": "there is one AppDomain",
    "GetRuntimeInformation.version": "it is the runtime's own",
    "GetEnvironmentVariable.value": "the profiler chooses the variable, and its user the value",
    "GetCodeInfo2.parts": _PARTS,
    "GetCodeInfo3.parts": _PARTS,
    "GetCodeInfo4.parts": _PARTS,
    "GetNativeCodeStartAddresses.starts": "there is one for each tier, as in jit/tier-up",
    "GetReJITIDs.versions": "there is one for each of the profiler's own requests",
    "RequestRevert.statuses": "there is one for each method that the profiler lists",
    "GetNonGCHeapBounds.ranges": "each segment is twice the last, so a dozen would take gigabytes",
    "Next.methods": "only precompiled code has inliners to list, and the apps have none",
    "EnumUnresolvedMethods.methods": "it is for linkers, and the runtime does not implement it",
    "FindAssembliesByName.assemblies": "the runtime does not implement it",
    "GetAssemblyProps.details": "a culture must be a real one for the assembly to load",
    "TranslateSigWithScope.translated": "it is as long as a signature that the profiler has read",
    "SaveToMemory.bytes": _SAVED,
    "SaveDeltaToMemory.bytes": _SAVED,
}

_VARYING = re.compile(
    r"out (\S+) (\w+)\[\w+\]"
    r"|out (const u8\*) (signature)"
    r"|inout (ASSEMBLYMETADATA) (\w+)"
    r"|out (COR_PRF_FUNCTION_ARGUMENT_INFO) (\w+)"
)


def outputs():
    """METHOD.OUTPUT, with the size that it must pass."""
    found = {}
    for table in ("info", "metadata"):
        rows = (layout.ROOT / f"profiler/api/{table}.api").read_text()
        for method, parameters in re.findall(r"^    (\w+)\((.*)\)", rows, re.M):
            owner = "Info." * ((table, method) == ("info", "GetClassLayout"))  # both tables have it
            for match in _VARYING.findall(parameters):
                kind, name = filter(None, match)
                is_text = kind in ("WCHAR", "u8", "ASSEMBLYMETADATA")
                found[f"{owner}{method}.{name}"] = TEXT if is_text else LIST
    return found


@pytest.fixture(scope="module")
def greatest(tmp_path_factory):
    sizes = {}
    for file in sorted(layout.CHECKS.glob("metadata/*.check")):
        check, directory = launching.scenario(f"metadata/{file.stem}"), tmp_path_factory.mktemp("m")
        ran = launching.run(launching.subject("measurer"), check, directory / "run", layered=False)
        assert ran.status == 0, (file.name, ran.lines)
        for _, output, size in map(str.split, ran.lines):
            sizes[output] = max(int(size), sizes.get(output, 0))
    return sizes


def test_each_output_is_oversized_or_has_a_reason(greatest):
    least = {output: usual + 1 for output, usual in outputs().items() if output not in UNPROVOKED}
    least |= {output: size for output, (size, _) in LIMITED.items()}
    short = {name: greatest.get(name) for name in least if greatest.get(name, 0) < least[name]}
    assert short == {}


def test_each_reason_is_for_an_output_of_the_table():
    assert (LIMITED.keys() | UNPROVOKED.keys()) - outputs().keys() == set()
    assert len(outputs()) > 90


def test_a_literal_is_longer_than_a_stack(greatest):
    assert 2 * greatest["GetUserString.text"] > 8 << 20
