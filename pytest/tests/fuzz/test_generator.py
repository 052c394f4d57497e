"""What the generated programs are: repeatable, valid, and as varied as the manual says."""

import re

from corcheck.fuzz import generator
from corcheck.product import layout
from corcheck.subjects import targets


def images(plan):
    return [file.read_bytes() for file in sorted({each.file for each in plan.samples})]


def test_a_seed_gives_the_program(tmp_path):
    first, again, other = (generator.program(s, tmp_path / str(n)) for n, s in enumerate((5, 5, 6)))
    assert images(first) == images(again)
    assert set(images(first)).isdisjoint(images(other))
    assert all(each.file.with_suffix(".pdb").is_file() for each in first.samples)


def test_runtime_async_methods_are_added_to_the_same_program(tmp_path):
    earlier, later = (generator.program(5, tmp_path / str(major), major) for major in (10, 11))
    assert set(images(earlier)) < set(images(later))
    assert not any(each.needs_async for each in earlier.samples)
    assert not any(name.startswith("awaiting: ") for name in earlier.having)


def test_every_program_has_the_methods_that_targets_lists(tmp_path):
    listed = {
        (each["assembly"], f"{each['type']}::{each['method']}", each["token"])
        for each in targets.compute()
        if each["assembly"].startswith("Fuzz")
    }
    plan = generator.program(7, tmp_path / "whole", generator.FIRST_WITH_ASYNC)
    assert {(each.file.stem, each.name, each.token) for each in plan.samples} == listed
    (alone,) = generator.alone(7, [700], tmp_path / "alone").samples
    assert (alone.file.stem, alone.name, alone.token) in listed


def test_a_few_programs_have_every_opcode_and_every_other_feature(tmp_path):
    plans = [generator.program(seed, tmp_path / str(seed), 11) for seed in range(4)]
    assert [name for name in plans[0].having if not any(p.having.get(name) for p in plans)] == []
    table = (layout.ROOT / "profiler/il/opcode_table.h").read_text()
    known = set(re.findall(r'X\(\w+, +"([^"]+)"', table)) - {"no."}  # the JIT refuses that one
    assert {name[9:] for name in plans[0].having if name.startswith("opcodes: ")} == known
