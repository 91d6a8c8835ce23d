"""The emulator catches the mistakes that it is there to catch."""

import re

import numpy as np
import pytest

from metaheur.kernels import coordinates, total
from tests.metaheur.cuda.checks import assert_matches_cpu, start
from tests.metaheur.cuda.problems import of_function


@pytest.fixture
def unguarded(monkeypatch):
    """The translator would refuse these mistakes before the emulator met them."""
    monkeypatch.setattr("metaheur.kernels.cuda.translate._APART", re.compile("(?!)"))


def run(function):
    start("random", of_function(function), population=2, device="cuda").advance(1)


def test_an_index_out_of_range(emulator):
    with pytest.raises(RuntimeError, match="in breed_rows, index 35 is outside an axis of 35"):
        run(lambda x, data, work: x[len(x)])


def test_threads_that_part_ways(emulator, unguarded):
    def parting(x, data, work):
        last = 0
        for j in coordinates(len(x)):
            last = j
        return total(1.0) if last % 2 else 0.0

    with pytest.raises(RuntimeError, match="threads wait at different lines"):
        run(parting)


def test_a_sum_without_total(emulator, unguarded):
    def forgetful(x, data, work):
        partial = 0.0
        for j in coordinates(len(x)):
            partial += x[j]
        return partial

    with pytest.raises(AssertionError, match="the scores"):
        assert_matches_cpu("random", of_function(forgetful), 2, 1)


def test_a_device_array_taken_for_the_hosts(emulator):
    with pytest.raises(TypeError):
        np.asarray(emulator.zeros(3))
