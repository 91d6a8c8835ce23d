import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from forecasting_plugins.panel import Panel
from forecasting_plugins.splits import Series
from tests.forecasting_plugins.tables import series_table


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sets(st.integers(1, 12), min_size=1), st.integers(1, 190), st.integers(0, 90))
def test_spans_follow_each_other_and_survive_an_outage(horizons, outage, length):
    values = np.arange(200.0)  # a reading is its own step
    values[outage : outage + length] = np.nan
    assume(np.isfinite(values).sum() > 110)
    panel = Panel.from_table(series_table(v=values))
    series = Series(panel, "v", np.array([0]), tuple(sorted(horizons)))
    cut = series.hold_out(200, least=9)
    split = series.split(cut, np.inf)
    spans = split.training, split.validation, series.examples(cut, 200, least=9)

    assert len(split.panel) == cut
    for sample, whole, most in zip(split.sampled(20, 0), spans, (20, 5), strict=False):
        np.testing.assert_equal(vars(sample), vars(whole.sample(most, 0)))
    for examples in spans:
        known = ~np.isnan(examples.y)
        assert (examples.y == examples.step[:, None] + series.horizons)[known].all()
    for earlier, later in (spans[:2], spans[1:]):
        assert np.nanmax(earlier.y) <= later.step.min()


def test_a_sample_of_very_many_examples_lies_in_runs_all_over_the_span():
    series = Series(Panel.from_table(series_table(v=np.arange(50_000))), "v", np.array([0]), (2,))
    sample = series.sample(100, 40_000, most=500, run=50, seed=0)
    assert len(sample) == 500
    assert (sample.y[:, 0] == sample.step + 2).all()
    assert 99 <= sample.step.min() < 1000 and 39_000 < sample.y.max() < 40_000
    assert len(np.unique((sample.step - 99) // 50)) <= 60
