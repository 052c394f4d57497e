"""`show --format chrome|speedscope`: the formats' definitions, true times, and the real viewer."""

import base64
import html
import json
import subprocess

import pytest

from call_traces import record, shown
from corcheck.product import layout
from support import PATIENCE, Shell

NAP_MILLISECONDS = 4500  # longer than the lower half of a 1 GHz counter lasts
SLEEP = "Tracing.Endings::Sleep(int32)"


@pytest.fixture(scope="module")
def viewer():
    subprocess.run([layout.ROOT / "ci/setup", "viewer"], check=True)
    return layout.BUILD / "tools/speedscope/package/dist/release"


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """The shell that has the trace, and how long the app says that it slept."""
    shell = Shell(tmp_path_factory.mktemp("timed"))
    ran = record(shell, "Tracing.Endings", "calls,time", env={"TRACING_NAP": str(NAP_MILLISECONDS)})
    return shell, int(ran.out.split()[0])


def spans(events):
    """(name, nanoseconds) for each frame, from one thread's (opens, name, nanoseconds)."""
    assert [at for *_, at in events] == sorted(at for *_, at in events)
    stack, found = [], []
    for opens, name, at in events:
        if opens:
            stack.append((name, at))
        else:
            opened, began = stack.pop()
            assert opened == name
            found.append((name, at - began))
    assert not stack
    return found


def chrome_threads(text):
    """Holds the file to the Trace Event Format, which has no schema, as it reads it."""
    document = json.loads(text)
    assert document["displayTimeUnit"] in ("ms", "ns")
    names, events = {}, {}
    for event in document["traceEvents"]:
        assert event.keys() <= {"name", "cat", "ph", "ts", "pid", "tid", "args"}
        types = [type(event[key]) for key in ("name", "pid", "tid", "ts")]
        assert types == [str, int, int, float]
        if event["ph"] == "M":
            assert event["name"] == "thread_name"
            names[event["tid"]] = event["args"]["name"]
        else:
            step = ({"B": True, "E": False}[event["ph"]], event["name"], round(event["ts"] * 1000))
            events.setdefault(event["tid"], []).append(step)
    return {names[thread]: spans(steps) for thread, steps in events.items()}


def speedscope_threads(text, viewer):
    import jsonschema  # the viewer's set-up installs it

    document = json.loads(text)
    jsonschema.validate(document, json.loads((viewer / "file-format-schema.json").read_text()))
    frames, threads = document["shared"]["frames"], {}
    for profile in document["profiles"]:
        events = profile["events"]
        assert profile["unit"] == "nanoseconds"
        assert profile["startValue"] <= events[0]["at"] <= events[-1]["at"] <= profile["endValue"]
        steps = [
            (each["type"] == "O", frames[each["frame"]]["name"], each["at"]) for each in events
        ]
        threads[profile["name"]] = spans(steps)
    return threads


def test_both_formats_hold_the_same_frames_and_true_times(endings, viewer):
    shell, slept = endings
    threads = speedscope_threads(shown(shell, "speedscope"), viewer)
    assert threads == chrome_threads(shown(shell, "chrome"))
    assert [name.partition(":")[2] for name in threads] == ["main", "opener", "stayer"]
    calls = sum(int(line.split()[0]) for line in shown(shell, "counts").splitlines())
    assert sum(map(len, threads.values())) == calls
    # The counter's rate is measured, to within a thousandth.
    assert NAP_MILLISECONDS * 0.999e6 < dict(threads["t1:main"])[SLEEP] < slept * 1.001


def test_odd_names_stay_text(shell, viewer):
    record(shell, "Tracing.OddNames", "calls,time", include="Emitted.*")
    threads = speedscope_threads(shown(shell, "speedscope"), viewer)
    assert threads == chrome_threads(shown(shell, "chrome"))
    ((thread, [(method, _)]),) = threads.items()
    assert thread.endswith(':odd"\n\x1b\\')
    assert method.startswith('Emitted."Quoted"\nLine::Escape\x1b[2J\t</script>\u202e')


@pytest.mark.parametrize("view", ["speedscope", "chrome"])
def test_speedscope_opens_it_in_a_browser(endings, viewer, tmp_path, view):
    """Loaded as speedscope's own command does it. Its sandwich view is a table of text."""
    encoded = base64.b64encode(shown(endings[0], view).encode()).decode()
    loader = tmp_path / "profile.js"
    loader.write_text(f'speedscope.loadFileFromBase64("profile.json", "{encoded}")')
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--enable-unsafe-swiftshader",
        "--allow-file-access-from-files",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path}/browser",
        "--virtual-time-budget=10000",
        "--dump-dom",
        f"{(viewer / 'index.html').as_uri()}#localProfilePath={loader}&view=sandwich",
    ]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=True)
    rows = [html.unescape(row) for row in ran.stdout.split("<tr")]
    assert "t1:main" in ran.stdout
    assert any(SLEEP in row and "s (" in row for row in rows), ran.stdout[-3000:]
