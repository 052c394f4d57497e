"""The config's [require] and [check], and the files that --keep keeps for the latter's author."""

from xml.etree import ElementTree

import pytest

import launching
from corcheck.product import layout
from dying import in_shell
from support import EXERCISED, app_command

IDLE = "EXERCISES: ThreadCreated\nCHECK: ThreadCreated"


@pytest.fixture
def run(shell, unruly):
    shell.check("Throws", EXERCISED, "area/busy")
    shell.check("Throws", IDLE, "area/idle")
    shell.check("Throws", f"RACES: it says so\n{IDLE}", "other/racing")
    shell.check("Throws", name="other/for-the-reference")

    def with_config(text, *words, misdeeds=""):
        return shell.run(*words, unruly.config(shell.directory, misdeeds, text))

    return with_config


def failed(ran):
    scenarios = ran.json["scenarios"]
    return {each["id"]: each["reason"] for each in scenarios if each["outcome"] == "failed"}


@pytest.mark.parametrize(
    ("demand", "who", "why"),
    [
        ('scenarios = ["area/busy", "gc/*"]', None, None),
        ('scenarios = ["area/*"]', "area/idle", "did not receive ThreadCreated"),
        ('scenarios = ["other/*"]', "require/scenarios", "other/racing"),
        ('scenarios = ["aera/*"]', "require/scenarios", "no scenario matches 'aera/*'"),
        ('rules = ["app.*"]', None, None),
        ('rules = ["app.crash", "hook.register"]', "require/rules", "hook.register was not"),
        ("rewritten_methods = 1", "require/rewritten_methods", "rewrote 0 methods"),
    ],
)
def test_a_requirement(shell, run, demand, who, why):
    ran = run(f"[require]\n{demand}", "area", "other", "--junit=junit.xml", "--html=page.html")
    assert (ran.status, list(failed(ran))) == ((1, [who]) if who else (0, [])), ran.out
    assert len(ElementTree.parse(shell.directory / "junit.xml").findall(".//failure")) == bool(who)
    if who:
        assert why in failed(ran)[who]
        assert why in ran.out


def test_a_profiler_that_did_not_load_keeps_its_own_status(run):
    demands = '[require]\nscenarios = ["area/*"]\nrewritten_methods = 1'
    assert run(demands, "area", "--env=UNRULY_DECLINES=Harness").status == 3


@pytest.mark.parametrize(("number", "status"), [(4, 0), (5, 1)])
def test_each_rewritten_method_counts_once(shell, number, status):
    """The module of each of these shapes has two methods: the shape, and its caller."""
    rewriter, corpus = launching.subject("rewriting"), layout.CHECKS / "shapes/corpus.check"
    (shell.directory / "a.toml").write_text(
        f"library = '{rewriter.library}'\nclsid = '{rewriter.clsid}'\n"
        f"[env]\nREWRITING_WHEN = 'jit'\n[require]\nrewritten_methods = {number}\n"
    )
    ran = shell.run("--config=a.toml", f"{corpus}::size-63", f"{corpus}::size-64", "--repeat=2")
    assert (ran.status, ran.json["cells"][0]["rewritten_methods"]) == (status, 4), ran.out


def test_methods_outside_the_corpus_count_too(shell):
    check = layout.CHECKS / "rewrite/entry-and-exit.check"
    ran = shell.run(
        check,
        f"--profiler={layout.REFERENCE.library}",
        f"--clsid={layout.REFERENCE.clsid}",
        "--keep=kept",
    )
    log = (shell.directory / "kept/rewrite/entry-and-exit/canonical.log").read_text()
    assert ran.json["cells"][0]["rewritten_methods"] == log.count("ILReplaced") > 0


def test_pytest_fails_on_a_requirement_of_the_whole_run(shell, unruly):
    config = unruly.config(shell.directory, "", "[require]\nrewritten_methods = 1")
    ran = shell.pytest("checks/exceptions/catch-in-caller.check", config)
    assert (ran.status, ran.json["status"]) == (1, 1), ran.out
    assert "FAILED require/rewritten_methods" in ran.out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[require]\nrules = ["il.stack-underflw"]', "did you mean il.stack-underflow"),
        ('[require]\nscenarios = "gc/*"', "expected an array of strings"),
        ('[require]\nscenarios = [""]', "none of them empty"),
        ("[require]\nrewritten_methods = 0", "above 0"),
        ("[require]\nmethods = 1", "did you mean rewritten_methods"),
        ("[check]\ntimeout = 1", "'command' is required"),
        ("[check]\ncommand = ['cat', '${targets}']", "has no value here"),
        pytest.param("a" + ".a" * 30_000 + " = 1", ":4: a dotted key may have at", id="deep"),
        pytest.param("a = {b" + ' . "c"' * 30_000 + " = 1}", "a dotted key may", id="inline"),
        pytest.param(f"x = '{'a.' * 99}' # {'a.' * 99}\n{' ' * 500_000}", "unknown key", id="text"),
    ],
)
def test_a_bad_config(run, text, cause):
    run(text, "area").assert_refused(cause)


def checking(script, rest=""):
    return f"[check]\ncommand = ['sh', '-c', '{script}', '${{scenario_dir}}']\n{rest}"


def test_the_check_command_follows_each_app_and_no_control_run(shell, run):
    script = 'test -s "$0/agent.out" && echo $CORCHECK_SCENARIO $CORCHECK_EXERCISED >>seen'
    config = checking(script)
    writes = ["--env=UNRULY_FILE=agent.out"]
    ran = run(config, "area", "--jobs=1", *writes, misdeeds="every-other-run")
    assert ran.status == 0, ran.out
    assert run(config, "area/busy.check", misdeeds="crash").rules == ["app.crash"]
    assert (shell.directory / "seen").read_text() == "area/busy 1\narea/idle 0\n"


@pytest.mark.parametrize(
    ("config", "status", "said"),
    [
        (checking("echo no spans; exit 4"), 1, "status 4.\nIts last output:\n  no spans"),
        (checking("sleep 1000", "timeout = 0.2"), 2, "still running after 0.2 s"),
        ("[check]\ncommand = './absent'", 2, "status 127"),
    ],
)
def test_a_check_command_that_does_not_pass(run, config, status, said):
    ran = run(config, "area/busy.check")
    assert ran.status == status
    assert said in ran.scenario["reason"]


def test_keep_keeps_the_scenarios_directory(shell, run):
    script = 'cd "$0"; mkdir -p logs/a; echo x >logs/a/agent.log; mkfifo pipe; ln -s $OLDPWD home'
    kept = shell.directory / "kept/area/busy"
    for _ in range(2):
        assert run(checking(script), "area/busy.check", "--keep=kept").status == 0
        assert (kept / "logs/a/agent.log").read_text() == "x\n"
        assert (kept / "home").is_symlink()
        assert (kept / "canonical.log").exists()
    (kept / "notes.txt").touch()
    assert run("", "area/busy.check", "--keep=kept").status == 0
    assert ((kept / "logs").exists(), (kept / "notes.txt").exists()) == (False, True)


def test_an_accepted_crash_in_another_process_does_not_silence_the_check(shell, unruly):
    accepted = '[[suppress]]\nrule = "app.crash"\nreason = "on purpose"'
    subject = unruly.config(shell.directory, "", checking("echo no spans; false", accepted))
    ran = shell.exec(subject, *in_shell('UNRULY=crash "$@"; "$@"', "Throws"))
    assert (ran.status, ran.json["findings"][0]["program"]) == (1, layout.RUNNER.name)
    assert "no spans" in ran.err


def test_exec_refuses_a_place_to_keep_files_before_it_starts(shell, unruly):
    shell.exec(*unruly(), "--keep=/dev/null/kept", "true").assert_refused("cannot create")


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (checking('touch "$0/examined"'), None),
        (checking('touch "$0/examined"; echo no spans; false'), "no spans"),
        (checking('touch "$0/examined"', '[require]\nrules = ["id.*", "hook.*"]'), "hook.register"),
        (checking('touch "$0/examined"', '[require]\nscenarios = ["none/*"]'), None),
    ],
)
def test_under_exec(shell, unruly, config, said):
    subject = unruly.config(shell.directory, "", config)
    ran = shell.exec(subject, "--keep=kept", "--html=page.html", *app_command("Throws"))
    assert ran.status == (1 if said else 0), ran.err
    assert (said or "1 passed") in ran.err
    assert (shell.directory / "kept/exec/1/examined").exists()
