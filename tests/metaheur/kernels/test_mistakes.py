"""What people get wrong in their first rule is named, with its place."""

import math
import random
import re

import numpy as np
import pytest
from numpy.random import rand

import metaheur as mh
from metaheur.kernels import Formula, coordinates, place

BOX = [(0, 1)] * 3


def rule(move):
    fields = {"count": 0, "random": 0.25}
    return type("Mine", (mh.Rule,), {"move": staticmethod(move), "fields": lambda self: fields})


def typo(s, i):
    place(s, i, 0, s.bets[0])


def undeclared(s, i):
    s.weight = 0.5


def fraction(s, i):
    s.count = 0.9 - s.tau


def whole_array(s, i):
    s.mean = s.best


def listing(s, i):
    place(s, i, 0, [1.0, 2.0][i % 2])


def allocating(s, i):
    place(s, i, 0, (s.x[i] - s.best)[0])


def reducing(s, i):
    place(s, i, 0, s.best.max())


def text(value):
    return math.sqrt("value")


def helped(s, i):
    place(s, i, 0, text(s.tau))


def unimported(s, i):
    place(s, i, 0, uniform(s, i, 0))  # noqa: F821


def too_few(s, i):
    place(s, i, 0.5)


@pytest.mark.parametrize(
    ("move", "culprit", "cause"),
    [
        (typo, typo, r"unknown field 'bets' \(did you mean 'best'\?\)"),
        (undeclared, undeclared, "unknown field 'weight'.*`fields`"),
        (fraction, fraction, "s.count starts as an int"),
        (whole_array, whole_array, "s.mean is an array"),
        (listing, listing, "it makes a list or an array"),
        (allocating, allocating, "it makes a list or an array"),
        (reducing, reducing, "loop over the coordinates"),
        (helped, text, r"there is no sqrt\("),
        (too_few, too_few, r"there is no place\(s, int64, float64\)"),
    ],
)
def test_what_cannot_compile_is_named_in_one_line(move, culprit, cause):
    with pytest.raises(mh.UsageError) as caught:
        mh.create(rule(move), BOX)
    line = culprit.__code__.co_firstlineno + 1
    assert re.fullmatch(rf"line {line} of .*test_mistakes.py .*{cause}.*", str(caught.value))


def endless(s, i):
    endless(s, i)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda s, i: place(s, i, 0, np.random.random()), "seed would not fix"),
        (lambda s, i: place(s, i, 0, random.gauss(0, 1)), "seed would not fix"),
        (lambda s, i: place(s, i, 0, rand()), "seed would not fix"),
        (lambda self, s, i: None, r"Mine.move must be a static method of \(s, i\)"),
        (mh.Rule.move, "needs a static method move"),
        (unimported, "^unimported cannot be compiled: .*'uniform' is not defined$"),
        (endless, "endless calls itself"),
    ],
)
def test_other_mistakes_name_their_function(move, cause):
    with pytest.raises(mh.UsageError, match=cause):
        mh.create(rule(move), BOX)


def test_a_rule_made_by_exec_runs_and_may_have_a_field_called_random():
    names = {"np": np, "place": place, "coordinates": coordinates}
    exec("def move(s, i):\n for j in coordinates(s.dim): place(s, i, j, np.sqrt(s.random))", names)
    search = mh.create(rule(names["move"]), BOX)
    search.tell(search.ask().sum(axis=1))
    assert (search.ask() == 0.5).all()


def last(x, data, work):
    return x[len(x) - 1] + data[1]


def test_a_formula_takes_any_numbers_as_data_and_rows_of_any_width():
    formula = Formula(last, np.array([1, 2]))
    assert formula(np.array([[0.0, 0.0, 0.5]])) == 2.5
    assert formula(np.array([[0.0, 0.25]])) == 2.25
    with pytest.raises(mh.UsageError, match="1-D"):
        Formula(last, np.ones((2, 2)))
