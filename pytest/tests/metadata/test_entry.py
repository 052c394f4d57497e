"""A check file's ENTRY: line."""

import pytest

from corcheck.checks import checkfile
from corcheck.model.check import MalformedCheck
from corcheck.product import layout

PLUGIN = f"ASSEMBLY: {layout.RUNNER.with_name('Plugin.dll')}"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("ENTRY: ../other", "expected a program of apps/Startup"),
        ("ENTRY: Startup.Hot\nENTRY: Startup.Hook", "a second ENTRY: line"),
        (f"ENTRY: Startup.Hot\n{PLUGIN}", "keep one"),
        (f"{PLUGIN}\nENTRY: Startup.Hot", "keep one"),
    ],
)
def test_a_bad_one_is_refused(tmp_path, lines, cause):
    file = tmp_path / "bad.check"
    file.write_text(f"FORMAT: 1\nAPP: A\nMASK: NONE\n{lines}\nCHECK: Initialize\n")
    with pytest.raises(MalformedCheck, match=cause):
        checkfile.parse(file, {})
