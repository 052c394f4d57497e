"""Self-contained HTML pages, with no script and nothing to fetch.

Python turns results into views: frozen dataclasses of strings, numbers and tuples. The templates
see only those views, and hold the markup and the wording. Import a page's module only when the page
is to be written, so that other commands do not load Jinja2.
"""
