"""Writes the catalogues of rules and faults as one JSON file: catalogue.py FILE.

The harness reads that file, so an installed package needs none of the .ini sources.
"""

import configparser
import json
import re
import sys
from pathlib import Path

_PROFILER = Path(__file__).parents[1]


def read(pattern: str) -> configparser.ConfigParser:
    sections = configparser.ConfigParser(interpolation=None)
    sections.read(sorted(_PROFILER.glob(pattern)), encoding="utf-8")
    return sections


def _variables(text: str) -> list[tuple[str, str]]:
    return [(name, value) for name, _, value in (word.partition("=") for word in text.split())]


def _address(report: str) -> str:
    """Spells out `owner/repo#number`. GitHub redirects from an issue to a pull request."""
    return re.sub(r"^([\w.-]+/[\w.-]+)#(\d+)$", r"https://github.com/\1/issues/\2", report)


def _runtimes(text: str) -> dict[str, int | None]:
    if not (span := re.fullmatch(r"(?:(\d+)(?:-(\d+)|\+))?", text)):
        sys.exit(f"runtimes = {text}: expected FIRST-LAST or FIRST+")
    first, last = (int(each) if each else None for each in span.groups())
    return {"first_runtime": first, "last_runtime": last}


def _rule(section: configparser.SectionProxy) -> dict[str, object]:
    return {
        "id": section.name,
        **section,
        **{key: section.getboolean(key, False) for key in ("minor", "from_bad_values")},
        "leads_to": section.get("leads_to", "").split(),
    }


def _fault(
    section: configparser.SectionProxy, rules: configparser.ConfigParser
) -> dict[str, object]:
    optional = ("symptom", "jit", "inject", "library", "arch")
    return {
        "name": section.name,
        **{key: section[key] for key in ("rule", "scenario", "summary", "near_miss")},
        **{key: section.get(key, "") for key in optional},
        **{key: _variables(section.get(key, "")) for key in ("settings", "deployment")},
        **{key: section.get(key, "").split() for key in ("also", "near_miss_also")},
        **_runtimes(section.get("runtimes", "")),
        "severity": section.get("severity", rules[section["rule"]]["severity"]),
        "os": section.get("os", rules[section["rule"]].get("os", "")),
        "report": _address(section.get("report", "")),
    }


def main(file: Path) -> None:
    rules, faults = read("layer/rules/*.ini"), read("faults/**/*.ini")
    document = {
        "rules": [_rule(rules[name]) for name in rules.sections()],
        "faults": [_fault(faults[name], rules) for name in faults.sections()],
    }
    file.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
