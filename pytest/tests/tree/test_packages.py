"""The harness's packages: their size, the way that they depend, and who may touch the system."""

import ast
import graphlib
import re
from collections import Counter

import pytest

from corcheck.product import layout

ROOT = layout.ROOT / "pytest/corcheck"

# Each package may import only those before it. docs/architecture.md says what each is for.
ORDER = [
    "base",
    "model",
    "system",
    "product",
    "traces",
    "runtimes",
    "checks",
    "subjects",
    "sanitizers",
    "launch",
    "judge",
    "inject",
    "doctor",
    "session",
    "reports",
    "explore",
    "fuzz",
    "manual",
    "repros",
    "overhead",
    "commands",
    "testing",
    "dormant",
    "plugin",
]
MOST_FILES = 20
PURE_LIBRARIES = {"collections", "dataclasses", "enum", "pathlib", "re", "typing"}
SYSTEM_LIBRARIES = {"ctypes", "elftools", "fcntl", "mmap", "multiprocessing", "platform", "pty"}
SYSTEM_LIBRARIES |= {"pefile", "pwd", "resource", "termios"}
SYSTEM_FACTS = re.compile(
    r"/proc\b|/usr/|/bin/|\bLD_[A-Z]|\w\.so\b\"|preexec_fn|AF_UNIX|select\.e?poll|signal\.(signal|pthread)"
    r"|os\.(fork|kill|exec|wait|setsid|sched_|dup2|confstr)"
)


def name_of(file):
    return ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


FILES = {name_of(file): file for file in ROOT.rglob("*.py") if file != ROOT / "__init__.py"}


def imports(module):
    """Those inside functions too."""
    found = set()
    for node in ast.walk(ast.parse(FILES[module].read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in FILES else node.module for name in named}
    return found


def package_of(module):
    return module.split(".")[1]


def of_packages(*packages):
    return [module for module in FILES if package_of(module) in packages]


def libraries(module):
    return {name.partition(".")[0] for name in imports(module)} - {"corcheck"}


def test_dependencies_run_one_way():
    assert {package_of(module) for module in FILES} == set(ORDER)
    for module in FILES:
        allowed = ORDER[: ORDER.index(package_of(module)) + 1]
        used = imports(module) & FILES.keys()
        assert [name for name in used if package_of(name) not in allowed] == [], module


def test_no_modules_import_each_other():
    graphlib.TopologicalSorter({name: imports(name) & FILES.keys() for name in FILES}).prepare()


def test_no_package_is_crowded():
    sizes = Counter(file.parent for file in FILES.values())
    assert [folder for folder, files in sizes.items() if files > MOST_FILES] == []


@pytest.mark.parametrize("module", of_packages("model", "judge"))
def test_the_model_and_the_judge_do_no_input_or_output(module):
    assert libraries(module) <= PURE_LIBRARIES
    ours = imports(module) & FILES.keys() - set(of_packages("base", "model", "judge"))
    assert ours <= {"corcheck.product.catalogue"}  # the rules, which are constants
    calls = r"\b(open|print|tell)\(|\.(exists|glob|is_file|read_\w+|stat|write_\w+)\("
    assert re.findall(calls, FILES[module].read_text()) == []


def test_only_one_package_knows_the_operating_system():
    for module in FILES.keys() - set(of_packages("system")):
        assert libraries(module) & SYSTEM_LIBRARIES == set(), module
        assert SYSTEM_FACTS.search(FILES[module].read_text()) is None, module


def test_only_the_judge_gives_a_pass():
    passing = re.compile(r"(return \(?|outcome=|reason = )Outcome\.PASSED")
    giving = {package_of(name) for name, file in FILES.items() if passing.search(file.read_text())}
    assert giving == {"judge"}
