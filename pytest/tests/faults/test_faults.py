"""Each fault of the misbehaving profiler trips its rule, and its legal twin does not.

They are many, so they run in this process, through the session that `corcheck run` uses.
"""

import functools
from pathlib import Path

import pytest

import launching
from corcheck.judge import blame, status, verdict
from corcheck.launch import launcher
from corcheck.launch.request import Scenario
from corcheck.model.cell import MUSL, WINDOWS
from corcheck.model.evidence import Profiling
from corcheck.model.result import Outcome
from corcheck.model.rule import NEAR_MISS
from corcheck.product import catalogue, layout
from corcheck.reports import result_text
from corcheck.runtimes import matrix
from corcheck.session import context, executor, preflight, scenarios
from corcheck.session.options import Options
from corcheck.subjects import naming
from support import DEFAULT, HANG_LIMIT, NEWEST, PATIENCE, PLATFORM, RUNTIME, consequences

# These are about the whole process, and the harness judges them.
FAMILIES_WITHOUT_SITE = {"app", "load"}

# With no call site, the report explains a fault of the app family by what it says of the ending.
EXPLANATIONS = {
    "crash-in-callback": "died of SIGSEGV; in progress: ExceptionThrown",
    "hang-in-callback": "held by itself",
    "worker-overflows-its-stack": "it was a stack overflow\n    #0 write_name ",
    "crash-hidden-by-loader": "it was in a DllMain, so Windows' loader hid it",
    "worker-outgrows-musls-default": "musl's default stack of 128 KB",
    "name-smashes-the-stack": "the stack protector failed",
    "crash-under-own-handler": "#0 read_unknown_memory ",
    "valid-but-wrong-il": "Add(2, 3) is 4, expected 5",
    "wild-write-in-gc-started": "in progress: GarbageCollectionStarted",
    "name-overruns-buffer": "in progress: ClassLoadFinished",
    "literal-overread": "in progress: JITCompilationStarted",
    "path-overread": "in progress: ModuleLoadFinished",
    "signature-overruns-buffer": "in progress: JITCompilationStarted",
    "type-walk-never-ends": "in progress: JITCompilationStarted",
    "assembly-reference-assumed": "in progress: ModuleLoadFinished",
    "start-up-at-each-call": "died of SIGSEGV",
    "start-up-probe-not-reentrant": "died of SIGSEGV",
    "start-up-probe-not-thread-safe": "died of SIGSEGV",
    "rejit-forgotten-before-tier-up": "in progress: ReJITCompilationFinished",
    "rejit-forgotten-before-mid-loop": "in progress: ReJITCompilationFinished",
    "name-is-not-ascii": "in progress: ClassLoadFinished",
    "endless-recursion": "in progress: ExceptionThrown on thread t1:main; it was a stack overflow",
    "metadata-of-dynamic-method": "in progress: DynamicMethodJITCompilationFinished",
    "crash-after-shutdown": "died of SIGSEGV; no callback was in progress",
    "shadow-stack-misses-tail-call": "in progress: FunctionHookWithInfo",
    "shadow-stack-misses-suspension": "in progress: FunctionHookWithInfo",
    "expect-unwind-of-catcher": "in progress: ExceptionCatcherLeave",
    "no-state-for-native-thread": "in progress: UnmanagedToManagedTransition",
    "no-state-at-thread-exit": "in progress: ThreadDestroyed",
    "signal-interrupts-app": "the result of poll (Interrupted system call) is -1",
    "signal-takes-held-lock": "in progress: ExceptionThrown",
    "signal-overflows-its-stack": "in progress: ExceptionThrown",
    "search-after-destructor": "in progress: JITCachedFunctionSearchStarted",
    "exception-after-destructor": "in progress: ExceptionSearchFilterEnter",
    "collection-after-destructor": "in progress: GarbageCollectionFinished",
    "load-after-destructor": "in progress: ClassLoadStarted",
    "transition-after-destructor": "in progress: UnmanagedToManagedTransition",
    "every-method-has-il": "in progress: JITCompilationStarted",
    "every-class-has-a-module": "in progress: ClassLoadFinished",
    "wait-for-worker-with-lock": "in progress: ExceptionThrown",
}


def explanation(fault, platform):
    """Windows' runtime fails fast at an access violation, often after unwinding the callback."""
    words = EXPLANATIONS[fault.name]
    if "life.structured-exception" in consequences(fault, platform):
        return f"was raised out of {words.rpartition('in progress: ')[2]}"
    if platform.os == WINDOWS and fault.name == "crash-after-shutdown":  # in an atexit handler
        return "died of 0xC0000005 (access violation); it was in a DllMain"
    if platform.os == WINDOWS:
        return words.replace("SIGSEGV", "0xC0000602 (fail-fast exception)")
    return words


def is_plain(fault):
    return not (fault.inject or fault.needs_fuzz)


# ci/matrix runs this file in the other cells too.
PLAIN = {
    name: fault
    for name, fault in catalogue.faults().items()
    if is_plain(fault) and fault.exists_on(PLATFORM)
}
each_fault = pytest.mark.parametrize("fault", PLAIN.values(), ids=PLAIN)


@pytest.fixture(autouse=True)
def kept_with_the_test(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


@functools.cache
def runtime_of(wanted, platform=PLATFORM):
    cells = matrix.choices(wanted, platform.arch, "default", platform.os)
    (found,) = preflight.runtimes(Options(choices=cells)).values()
    return found


@pytest.fixture
def runtime(fault):
    """This cell's, or else the nearest on which the fault shows."""
    own = runtime_of(RUNTIME)
    if fault.shows_on(own.major):
        return own
    is_early = own.major < fault.first_runtime
    return runtime_of(str(fault.first_runtime if is_early else fault.last_runtime))


def run_fault(fault, runtime, *, near_miss=False):
    hangs = not near_miss and "app.hang" in {fault.rule.id, *fault.also}
    usual = (
        PATIENCE if fault.rule.family == "leak" else None
    )  # a soak is less sure if time runs out
    options = Options(
        naming.of_fault(fault, near_miss=near_miss),
        [NEAR_MISS] * near_miss,
        timeout=int(HANG_LIMIT) * (4 if runtime.emulated else 1) if hangs else usual,
    )
    with context.opened(options, {}) as session:
        run = beside_its_controls if hangs else scenarios.run
        return run(session, layout.CHECKS / f"{fault.scenario}.check", runtime)


def beside_its_controls(session, path, runtime):
    """One after the other, as `run` has them, a hang would wait out its limit twice."""
    blank = scenarios.blank(path, runtime)
    app = Scenario(launching.scenario(blank.id, runtime), runtime)

    def judged(profiling):
        with session.workspace.scratch() as scratch:
            evidence = launcher.run(session.launch(app, profiling), scratch / "run")
            (result,) = verdict.judge(evidence, session.terms(blank))
        return result.but(id=profiling.name)

    ways, results = (Profiling.LAYERED, Profiling.DIRECT, Profiling.BARE), []
    tasks = [executor.Task(blank, functools.partial(judged, way)) for way in ways]
    executor.run(tasks, len(tasks), results.append, lambda: None)
    layered, direct, bare = (next(r for r in results if r.id == way.name) for way in ways)
    assert bare.findings == ()
    return blame.assign(layered, blame.Controls(None, direct.ended_badly, 1))


def told(result):
    return result_text.details(result, lambda _: "", verbose=True)


def errors_in(result):
    return {each.rule.id for each in result.findings if each.severity == "error"}


def status_for(errors):
    """A profiler that merely does not load has not been tested, so it has not failed."""
    never_loaded = {rule for rule in errors if catalogue.rules()[rule].family == "load"}
    if errors - (never_loaded - {"load.initialize-crashed"}):
        return 1
    return 3 if never_loaded else 0


def test_each_fault_with_no_call_site_has_its_explanation():
    of_app = (each for each in catalogue.faults().values() if each.rule.family == "app")
    assert set(EXPLANATIONS) == {each.name for each in of_app if is_plain(each)}


@each_fault
def test_fault_trips_its_rule(runtime, fault):
    result = run_fault(fault, runtime)
    text, own = told(result), [each for each in result.findings if each.rule == fault.rule]
    if fault.rule.id == "leak.timer" and runtime.emulated:  # QEMU has too few for a finding
        said = [each.what for each in result.subject.tally.unwatched]
        assert "timers, once the system had no more to give" in said
        return
    if (fault.name, runtime.platform.os, runtime.major) == ("wild-write-in-gc-started", WINDOWS, 8):
        # That runtime's own handler waits, in the middle of the collection, and never goes on.
        assert errors_in(result) == {"life.structured-exception", "app.hang"}, text
        return
    assert own, text
    errors = consequences(fault, runtime.platform) | (
        {fault.rule.id} if fault.severity == "error" else set()
    )
    assert (errors_in(result), status.of([result])) == (errors, status_for(errors)), text
    assert f"{fault.severity}: {fault.rule.id}: " in text

    if fault.rule.family == "app":
        assert explanation(fault, runtime.platform) in text
        assert "the profiler is at fault" in text
    if fault.rule.family not in FAMILIES_WITHOUT_SITE:
        assert all(each.stack for each in own), text
        libraries = {Path(each.stack[0].library).name for each in own}
        usual = layout.twin(layout.MISBEHAVING.library, runtime.platform)
        assert libraries == {fault.library or usual.name}
    if fault.rule.id == "call.not-resumed":  # it stands only once the app has hung, and only once
        assert len(own) == 1


@each_fault
def test_near_miss_is_clean(runtime, fault):
    result = run_fault(fault, runtime, near_miss=True)
    assert fault.rule not in [each.rule for each in result.findings], told(result)
    errors = fault.near_miss_also
    assert (errors_in(result), status.of([result])) == (errors, status_for(errors)), told(result)
    # A pass means that the near miss struck, and that the app ran and was judged.
    if not errors:
        assert result.outcome is Outcome.PASSED
    if fault.rule.family not in FAMILIES_WITHOUT_SITE:
        assert result.subject.tally.checks[fault.rule.id] > 0


# These rest on what the runtime happens to do, where other rules rest on its contract or on ours.
MEASURED = ("call.gc-race", "call.type-load", "cost.", "id.dead", "id.early", "id.object")
MEASURED += ("il.bypassed", "il.jit-rejected", "lock.runtime-wait", "rejit.no-effect")
MAY_DIFFER = {
    name: fault
    for name, fault in PLAIN.items()
    if fault.rule.id.startswith(MEASURED) and not fault.runtimes and RUNTIME == DEFAULT
}


@pytest.mark.parametrize("fault", MAY_DIFFER.values(), ids=MAY_DIFFER)
def test_fault_is_the_same_on_the_newest_runtime(fault):
    test_fault_trips_its_rule(runtime_of(NEWEST), fault)
    test_near_miss_is_clean(runtime_of(NEWEST), fault)


CURED = {name: fault for name, fault in PLAIN.items() if fault.last_runtime}


@pytest.mark.parametrize("fault", CURED.values(), ids=CURED)
def test_fault_is_no_finding_on_the_runtime_after_its_last(fault):
    result = run_fault(fault, runtime_of(str(fault.last_runtime + 1)))
    assert fault.rule not in [each.rule for each in result.findings], told(result)
    assert result.outcome is Outcome.PASSED, told(result)


def test_fault_that_never_fires_is_no_pass(shell):
    check = layout.CHECKS / "exceptions/catch-in-caller.check"
    ran = shell.run(check, "--fault", "hang-in-callback")
    assert (ran.status, ran.scenario["outcome"]) == (3, "not-exercised")
    assert "the fault never fired here" in ran.out


# The JIT accepts these, and the app then fails in this way, or crashes.
MISCOMPILED = {
    "task-returned-for-result": "expected 5",
    "await-in-catch": "",
    "await-in-synchronized-method": "SynchronizationLockException",
    "byref-kept-across-await": "NullReferenceException",
    "byref-on-stack-at-await": "NullReferenceException",
    "async-flag-overwritten": "NullReferenceException",
}
IN_IL = {name: fault for name, fault in PLAIN.items() if fault.rule.family == "il"}
if PLATFORM.os == MUSL:  # its overrun damages the heap, so the app's fate says nothing of the JIT
    del IN_IL["block-too-small"]


@pytest.mark.parametrize("fault", IN_IL.values(), ids=IN_IL)
def test_catalogue_says_what_the_jit_does_unchecked(tmp_path, runtime, fault):
    check, settings = launching.scenario(fault.scenario, runtime), [("CORCHECK_FAULT", fault.name)]
    ran = launching.run(
        layout.MISBEHAVING, check, tmp_path / "run", settings, layered=False, on=runtime
    )
    assert ran.fault_fired
    if fault.name in MISCOMPILED:
        assert (fault.jit, ran.status == 0) == ("accepts", False)
        assert "InvalidProgram" not in str(ran.report.failures)
        assert MISCOMPILED[fault.name] in str(ran.report.failures)
        return
    is_dropped = fault.rule.id == "il.result-dropped"
    if is_dropped:
        assert ran.report.failures == ("Add(2, -3) is 0, expected -1",)
    assert fault.jit == ("accepts" if ran.status == 0 or is_dropped else "rejects")
