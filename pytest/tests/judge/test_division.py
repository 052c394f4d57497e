"""Which shapes a hang is laid to. The app's side takes a time limit, so ci/bench runs that."""

import pytest

from corcheck.judge.shapes import division
from corcheck.model.evidence import Turn

LIMIT = 20


def turn(shape, began, ended=None):
    return Turn(shape, int(began * 1e9), ended and int(ended * 1e9), slice(0, 0))


@pytest.mark.parametrize(
    ("turns", "in_callback", "hung"),
    [
        ([turn("a", 1, 2), turn("b", 2)], False, ["b"]),
        ([turn("a", 1, 19), turn("b", 19)], False, []),  # the time was used up before it began
        ([turn("a", 1), turn("b", 2)], False, ["a", "b"]),
        ([turn("a", 1), turn("b", 2)], True, ["a"]),  # b may only wait for a lock that a holds
        ([turn("a", 1), turn("b", 2), turn("c", 3, 4), turn("d", 4)], True, ["a", "b"]),
    ],
)
def test_a_shape_has_hung_only_if_nothing_else_explains_its_wait(turns, in_callback, hung):
    assert division.hung(turns, LIMIT * 10**9, LIMIT, in_callback=in_callback) == hung
