import math

import numpy as np
import pytest

import benchmarks_funcs as bf
import metaheur as mh

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def problem():
    return bf.get("sphere", 2, 1)


def test_convergence_shows_the_error(problem, tmp_path):
    result = mh.minimize(problem, method="pso", max_evals=600, seed=0)
    (axes,) = mh.plots.convergence(result, tmp_path / "a.png", -1, r"$\oops$").axes
    counts, errors = axes.lines[0].get_data()
    shown = errors[np.searchsorted(counts, result.history["evaluations"], "right") - 1]
    assert np.array_equal(shown, result.history["best"] + 1)
    assert counts[-1] == 600 and len(counts) < result.nit
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(mh.UsageError, match="picture format"):
        mh.plots.convergence(result, tmp_path / "a.doc")


@pytest.mark.parametrize("score", [math.nan, 0.0, -2.0])
def test_a_flat_or_failed_run_gets_a_linear_axis(score):
    result = mh.minimize(lambda x: score, [(0, 1)], "pso", max_evals=60)
    assert mh.plots.convergence(result).axes[0].get_yscale() == "linear"


def test_the_swarms_path_ends_at_the_best_point(problem):
    result = mh.minimize(problem, method="pso", max_evals=300, seed=0, keep_trials=True)
    last = mh.plots.swarm(problem, result).axes[-1]
    assert np.array_equal(last.lines[0].get_xydata()[-1], result.x)
    assert np.array_equal(last.collections[-1].get_offsets(), [t.x for t in result.trials[-30:]])


def test_a_landscape_spans_the_scores():
    (axes,) = mh.plots.landscape(lambda x: x[0] + 10 * x[1], bounds=[(0, 1), (2, 3)]).axes
    assert axes.get_zlim() == pytest.approx((20, 31), abs=1)
    with pytest.raises(mh.UsageError, match="dim=2"):
        mh.plots.landscape(bf.get("sphere", 3))


def test_bands_and_boxes_show_the_tables_medians():
    comparison = mh.compare(["pso", "random"], "sphere", runs=3, max_evals=90, audit=False)
    medians = [row["median"] for row in comparison.table]
    assert [line.get_ydata()[-1] for line in mh.plots.bands(comparison).axes[0].lines] == medians
    marks = mh.plots.boxes(comparison).axes[0].collections[-1]
    assert marks.get_offsets()[:, 0].tolist() == medians
