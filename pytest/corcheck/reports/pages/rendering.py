"""Fills a template. Whatever a view holds stays text, in content and in attributes alike."""

import jinja2
from markupsafe import Markup

from corcheck.base.text import counted, printable


def _finalize(value: object) -> object:
    """Jinja calls this with the value of every {{ }}, and escapes what it returns."""
    if isinstance(value, Markup):  # a macro's output, whose own values have been through here
        return value
    if isinstance(value, float):
        return round(value, 2)
    return printable(str(value))


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [
            jinja2.PackageLoader("corcheck.reports.pages", folder)
            for folder in ("templates", "styles")
        ]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_finalize,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters.update(counted=counted, thousands="{:,}".format)


def fill(template: str, view: object) -> str:
    """The template knows VIEW as `page`."""
    return _ENVIRONMENT.get_template(template).render(page=view)
