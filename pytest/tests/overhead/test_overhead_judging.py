"""The statistics, the budgets and the explanations of `overhead`, on data."""

import random
import re
from types import SimpleNamespace

import pytest

from corcheck.base.errors import SetupError
from corcheck.model.tally import Activity, Usage
from corcheck.overhead import intervals, outcome, page, report, runs
from corcheck.overhead.experiment import Measured
from corcheck.overhead.runs import Counts
from corcheck.subjects import config
from tiny import CLSID

JITTER = (1.0, 1.01, 0.99, 1.02, 0.98, 1.0)


@pytest.fixture
def budgets(tmp_path):
    def read(text):
        (tmp_path / "c.toml").write_text(f'library = "a.so"\nclsid = "{CLSID}"\n[budget]\n{text}\n')
        return config.load(tmp_path / "c.toml").budgets

    return read


def result(without, with_it, budgets=(), jitter=JITTER, mask="", startup=(), work=(), requests=1):
    """The values with the profiler vary by JITTER. An activity is a kind, name, calls and ns."""
    tallies = ({Activity(*a[:2]): Usage(*a[2:]) for a in each} for each in (startup, work))
    summary = SimpleNamespace(mask=mask, rewrites=(), findings=(), asked_to_detach=False)
    rounds = [{key: value * factor for key, value in with_it.items()} for factor in jitter]
    found = Measured([without] * len(jitter), rounds, counts=Counts(*tallies, requests, [summary]))
    return outcome.of("<b>app</b>", found, {}, budgets, None)


def words(found):
    return " ".join(" ".join(report.lines(found)).split())


@pytest.mark.parametrize(
    ("freedom", "published"), [(1, 63.657), (2, 9.925), (5, 4.032), (10, 3.169), (999, 2.581)]
)
def test_critical_values(freedom, published):
    assert intervals.critical_t(freedom) == pytest.approx(published, abs=1e-3)


@pytest.mark.parametrize("rounds", [2, 6, 20])
def test_intervals_miss_the_truth_once_in_a_hundred(rounds):
    chance, trials, misses = random.Random(rounds), 1500, 0

    def noisy(value):
        return value * chance.lognormvariate(0, 0.1) * (3 if chance.random() < 0.03 else 1)

    for _ in range(trials):
        speeds = [chance.uniform(1, 2) for _ in range(rounds)]
        ratio = intervals.of_pairs([noisy(s) for s in speeds], [noisy(1.2 * s) for s in speeds])
        misses += not ratio.low <= 1.2 <= ratio.high
    assert 0.002 < misses / trials < 0.018


def test_pairs_cancel_a_machine_that_drifts():
    ratio = intervals.of_pairs([1, 2, 4, 8], [1.1, 2.21, 4.39, 8.8])
    assert 1.08 < ratio.low < ratio.value < ratio.high < 1.12


@pytest.mark.parametrize(
    ("key", "with_it", "verdict"),
    [
        ("wall", 101, "within noise"),
        ("wall", 110, "worse"),
        ("wall", 90, "better"),
        ("throughput", 90, "worse"),
        ("throughput", 110, "better"),
    ],
)
def test_verdicts(key, with_it, verdict):
    found = result({key: 100}, {key: with_it})
    assert (found.compared[key].verdict, found.status) == (verdict, 0)
    assert verdict in words(found)


@pytest.mark.parametrize(
    ("line", "with_it", "standing", "status"),
    [
        ('wall = "10%"', 1.05, "met", 0),
        ('wall = "10%"', 1.09, "undecided", 3),
        ('wall = "10%"', 1.11, "undecided", 3),
        ('wall = "10%"', 1.15, "exceeded", 1),
        ('wall = "100 ms"', 1.05, "met", 0),
        ('wall = "100ms"', 1.15, "exceeded", 1),
        ('throughput = "10%"', 0.95, "met", 0),
        ('throughput = "10%"', 0.85, "exceeded", 1),
        ('throughput = "10%"', 1.5, "met", 0),
        ('gc_pause = "10%"', 1, "unmeasured", 2),
        ('memory = "1%"\nwall = "10%"', 1.1, "exceeded", 1),
    ],
)
def test_budgets(budgets, line, with_it, standing, status):
    keys = ("wall", "throughput", "memory")
    found = result(dict.fromkeys(keys, 1), dict.fromkeys(keys, with_it), budgets(line))
    assert found.status == status
    assert f"budget {standing}: {line.split()[0]}" in words(found)
    assert report.as_json(found)["budgets"][line.split()[0]]["standing"] == standing


def test_a_busy_load_generator_passes_no_throughput_budget(budgets):
    sample = {"throughput": 100, runs.CLIENT_BUSY: 0.99}
    found = result(sample, sample, budgets('throughput = "50%"'))
    assert found.status == 3
    assert "the load generator was the limit" in words(found)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('start_up = "1%"', "unknown key 'start_up'; did you mean startup?"),
        ("startup = 10", 'budget.startup: expected the most that it may worsen by, like "10%"'),
        ('startup = "-5%"', "not '-5%'"),
        ('startup = "10"', "or \"50 ms\", not '10'"),
        ('memory = "5 ms"', "its units are %, GiB"),
        ('p99 = "0%"', "no measurement can show"),
        ('throughput = "100%"', "would always pass"),
        ("timeout = 5", "belongs above the first [table]"),
    ],
)
def test_bad_budgets(budgets, line, complaint):
    with pytest.raises(SetupError, match=rf"c\.toml:4: .*{re.escape(complaint)}"):
        budgets(line)


def test_lost_precompiled_code_is_counted():
    found = result(
        {"startup": 0.1, runs.START_JIT: 0.01, runs.START_METHODS: 50},
        {"startup": 1.1, runs.START_JIT: 0.71, runs.START_METHODS: 3050},
        mask="MONITOR_JIT_COMPILATION|DISABLE_ALL_NGEN_IMAGES",
        startup=[("callback", "Initialize", 1, 2e8), ("api", "I::GetFunctionInfo", 9, 2e8)],
    )
    said = words(found)
    assert "700 ms the JIT, for 3,000 more methods: DISABLE_ALL_NGEN_IMAGES turns" in said
    assert "200 ms Initialize (1 call)" in said
    assert "GetFunctionInfo" not in said
    assert "not explained" not in said.lower()


def test_the_heap_walk_is_counted_once_and_without_the_layers_share():
    found = result(
        {"gc_pause": 0.001},
        {"gc_pause": 0.021},
        mask="MONITOR_GC",
        work=[
            ("callback", "GarbageCollectionStarted", 10, 100),
            ("callback", "ObjectReferences", 5_000_000, 2e8),
            ("mask", "MONITOR_GC, the count of new objects", 10, 5e7),
            ("mask", "MONITOR_GC, the heap walk", 10, 9e8),
        ],
    )
    walk, census = found.explanations[0].causes
    assert (walk.seconds, census.seconds) == pytest.approx((0.015, 0.005), rel=0.01)
    assert "ObjectReferences: 500,000 calls a collection" in walk.what


def test_what_is_not_explained_says_so():
    without, with_it = {"cpu_per_request": 1e-4, "memory": 1e8}, {"cpu_per_request": 2e-4}
    with_it["memory"] = 2e8
    said = words(result(without, with_it, work=[("callback", "JITInlining", 1, 1000)]))
    assert "100 us not explained by any callback or flag" in said
    assert "Not explained: memory." in said
    hooked = {"mask": "DISABLE_INLINING", "work": [("hook", "Enter", 800, 0)], "requests": 2}
    said = words(result(without, with_it, **hooked))
    assert "suspect the hooks (400 calls a request); DISABLE_INLINING, which" in said


def test_noise_gets_no_explanation():
    slow = [("callback", "Initialize", 1, 1e9)]
    assert (
        result({"startup": 1}, {"startup": 1.5}, jitter=(1, 2, 0.5), startup=slow).explanations
        == []
    )


def test_the_page(budgets):
    found = result({"wall": 1, "cpu": 1}, {"wall": 9, "cpu": 1}, budgets('wall = "5%"'), (1, 1e-4))
    text = page.render(found)
    assert (text.count("<svg"), text.count('class="limit"')) == (3, 1)
    assert "&lt;b&gt;app" in text
    assert "budget undecided: wall = 5%" in text
