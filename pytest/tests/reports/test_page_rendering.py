"""What holds for every page: Jinja2 is loaded only to write one, and a view's text stays text."""

import subprocess
import sys
from types import SimpleNamespace

import jinja2
import pytest

from corcheck.product import layout
from corcheck.reports.pages.rendering import fill


def test_writers_of_pages_do_not_import_jinja_until_they_write_one():
    script = "import sys, corcheck.commands.run, corcheck.commands.show, corcheck.repros.overload"
    script += "; print(*sys.modules)"
    said = subprocess.check_output(
        [sys.executable, "-c", script], cwd=layout.ROOT / "pytest", text=True
    )
    assert "jinja2" not in said.split()


def test_text_is_made_printable_and_escaped_once():
    view = SimpleNamespace(conclusion=["<b>&\x1b\udcff"], sections=[])
    assert r"<p>&lt;b&gt;&amp;\x1b\udcff</p>" in fill("overload.html", view)


def test_field_that_a_view_lacks_is_an_error():
    with pytest.raises(jinja2.UndefinedError, match="conclusion"):
        fill("overload.html", SimpleNamespace(sections=[]))
