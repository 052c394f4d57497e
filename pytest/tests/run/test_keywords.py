"""`run -k` takes pytest's expressions, and chooses as pytest would."""

import random

import pytest
from _pytest.mark.expression import Expression

from corcheck.base.errors import SetupError
from corcheck.session import keywords

NAMES = ["gc/roots", "gc/Heap-graph[net8-x64]", "jit/tier-up", "shapes/size-63", "notification/a"]
WORDS = ["gc", "GC/", "heap-", "[net8-x64]", "63", "tier-up", "notification", "order", "None", "w0"]


def expression(chance, depth):
    if depth == 0 or chance.random() < 0.2:
        return chance.choice(WORDS)
    form = chance.choice(["{} and {}", "{} or {}", "not {}", "({})", "not({})or {}"])
    return form.format(expression(chance, depth - 1), expression(chance, depth - 1))


def test_it_agrees_with_pytest():
    chance = random.Random(1)
    for text in (expression(chance, 4) for _ in range(300)):
        for name in NAMES:
            theirs = Expression.compile(text).evaluate(lambda w, n=name: w.lower() in n.lower())
            assert keywords.matcher(text)(name) == theirs, (text, name)


@pytest.mark.parametrize("text", ["gc and", "gc jit", "(gc", "()", "gc(jit)", "gc, jit", "a # b"])
def test_a_bad_expression_is_named(text):
    with pytest.raises(SetupError, match="expected parts of scenarios' names"):
        keywords.matcher(text)


def test_one_that_is_nested_too_deeply_is_refused():
    with pytest.raises(SetupError, match="expected parts"):
        keywords.matcher("(" * 10_000 + "gc" + ")" * 10_000)
