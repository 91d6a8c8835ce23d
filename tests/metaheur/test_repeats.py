import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metaheur as mh
from metaheur import repeats

SIX = {"layers": mh.Integer(1, 3), "cell": mh.Choice(["lstm", "gru"])}


@pytest.mark.parametrize("method", ["pso", "ga", "de", "cmaes", "auto"])
def test_six_points_cost_six_evaluations(method):
    result = mh.minimize(lambda p: p["layers"], SIX, method, max_evals=50, seed=0)
    assert len({tuple(trial.x.values()) for trial in result.trials}) == result.nfev == 6
    assert (result.success, result.message) == (True, "every point of the space has been evaluated")


def test_a_noisy_objective_is_evaluated_again():
    assert mh.minimize(lambda p: p["layers"], SIX, "pso", max_evals=50, noisy=True).nfev == 50


def test_a_run_that_finds_only_repeats_ends():
    result = mh.minimize(lambda x: (3 * x[0] - 2) ** 2, [mh.Integer(-1000, 1000)], "de", seed=0)
    assert (result.x.tolist(), result.fun, result.reason) == ([1], 1, "repeats")
    assert "only repeats" in result.message


def test_the_memory_of_points_is_bounded(monkeypatch):
    monkeypatch.setattr(repeats, "MOST_SLOTS", 256)
    search = mh.create("random", mh.Mask(40), max_evals=3000)
    while not search.done:
        search.tell(search.ask().sum(axis=1))
    assert len(search.repeats.outcomes) == 256 and search.result.nfev == 3000


@given(st.integers(0, 1000), st.integers(1, 80), st.integers(1, 4))
def test_the_table_answers_as_a_dict_would(seed, size, dim):
    rng, table, known = np.random.default_rng(seed), repeats.Repeats(), {}
    for _ in range(12):
        values = rng.integers(-3, 4, (size, dim)).astype(float)
        keys = list(map(tuple, values))
        new = [row for row, key in enumerate(keys) if key not in known and key not in keys[:row]]
        assert table.new_rows(values).tolist() == new

        scored = np.array(new[: rng.integers(len(new) + 1)], np.intp)  # the rest were cut off
        outcomes = np.full((2, size), np.inf)
        outcomes[:, scored] = rng.random((2, len(scored)))
        known |= {keys[row]: outcomes[:, row].tolist() for row in scored}
        table.complete(scored, *outcomes)
        assert outcomes.T.tolist() == [known.get(key, [np.inf, np.inf]) for key in keys]
        assert table.count == len(known)


def test_a_failure_is_counted_once():
    result = mh.minimize(lambda p: np.nan if p["layers"] == 2 else 1, SIX, "pso", seed=0)
    assert (result.nfev, result.nfailed) == (6, 2)
