import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import forecasting_plugins as fp
from forecasting_plugins import intervals
from tests.forecasting_plugins.tables import first_steps, noise, series_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TABLE = fp.synthetic_table(stations=2, steps=1500)
TABLE.loc[TABLE.index % 240 // 40 == 3, "PM2.5"] = np.nan
TIMES = TABLE["time"].unique()


def haze(steps, seed=0):
    return np.exp(lfilter([0.25], [1, -0.8], noise(steps, seed)))


def scores(table, horizons=1, **keywords):
    model = fp.Forecaster("persistence", target=table.columns[2], horizons=horizons, **keywords)
    return fp.backtest(model, table).station_scores


@pytest.fixture(scope="module")
def fitted():
    model = fp.Forecaster("ridge", target="PM2.5", horizons=[1, 5]).fit(first_steps(TABLE, 400))
    return model, model.predict(TABLE, start=TIMES[400])


def test_errors_needed():
    levels = 0.5, 0.8, 0.9, 0.95, 0.99
    assert [intervals.errors_needed(level) for level in levels] == [1, 4, 9, 19, 99]


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_each_station_and_horizon_is_covered_at_the_level(level):
    calm = series_table(v=noise(8000).cumsum())
    wild = series_table(station="b", v=50 * noise(8000, seed=1).cumsum())
    coverage = scores(pd.concat([calm, wild]), [1, 4], level=level)["coverage"]
    assert coverage.tolist() == pytest.approx([level] * 4, abs=(1 - level) / 5 + 0.004)


@pytest.mark.parametrize("factor", [8, 1 / 8])
def test_a_year_of_days_stays_covered_in_a_season_unlike_the_calibration(factor):
    season = np.interp(np.arange(365), [255, 290], [1, factor])
    found = pd.concat(scores(series_table("D", NO2=30 * season * haze(365, s))) for s in range(4))
    assert found["coverage"].between(0.87, 0.95).all()


def test_the_highest_forecasts_are_covered_too():
    found = scores(series_table(NO2=30 * haze(6000) ** 2), [1, 12])
    assert (found["top_coverage"] > 0.8).all()


def test_a_run_of_misses_widens_no_interval_far_past_the_worst_error():
    values = noise(1500)
    values[1200:1300] += 20 * (np.arange(100) // 24 % 2)
    model = fp.Forecaster("persistence", target="v", horizons=24)
    forecasts = fp.backtest(model, series_table(v=values)).forecasts
    worst = (forecasts["observed"] - forecasts["forecast"]).abs().max()
    assert worst / 2 < (forecasts["upper"] - forecasts["lower"]).max() / 2 < 1.5 * worst


@pytest.mark.parametrize("name", ["persistence", "ridge", "auto"])
@pytest.mark.parametrize("values", [100 * 1.02 ** np.arange(120), np.arange(900, 60, -7)])
def test_errors_that_keep_growing_are_covered(name, values):
    model = fp.Forecaster(name, target="v", horizons=[1, 3])
    assert (fp.backtest(model, series_table("MS", v=values)).scores["coverage"] > 0.8).all()


def stepwise(known, readings, forecasts):
    """The half-widths at one station and horizon, where no reading is missing."""
    (horizon,), alpha = known.horizons, 1 - known.level
    memory, worst, widening, issued = 10 * horizon**0.5, known.worst.item(), 0, []
    sums = {name: np.zeros(2) for name in ("mean", "change", "error")}

    def running(name, value, steps, prior, weight):
        if value is not None:
            sums[name] = sums[name] * (1 - 1 / steps) + [value, 1]
        return (sums[name][0] + weight * prior) / (sums[name][1] + weight)

    for t, forecast in enumerate(forecasts):
        size = None
        if t >= horizon:
            centre, width = issued[t - horizon]
            worst = max(worst, size := abs(readings[t] - centre))
            gain = known.gain / np.sqrt(alpha * known.level * horizon)
            miss = np.clip(np.log(size / width) / max(0.1, 0.6 * gain) + 0.5, 0, 1)
            widening = np.clip(widening + gain * (miss - alpha), -2, 2)
        move = abs(readings[t] - readings[t - 1]) / known.change.item() if t else None
        expected = known.error.item() * running("change", move, 20, 1, 3)
        usual = running("error", size, memory, expected, 0.4 * memory)
        above = forecast - running("mean", readings[t], 120, known.mean.item(), 5)
        peak = np.clip([above, forecast - known.mean.item()] / known.deviation, 0, 1).sum() / 4
        width = known.quantile.item() * usual * np.exp(widening + peak)
        most = 1.5 * max(worst, known.quantile.item() * expected)
        issued.append((forecast - known.pull.item() * above, min(width, most)))
    return [width for _, width in issued]


@pytest.mark.parametrize("horizon", [1, 7])
def test_tracking_matches_a_plain_loop(horizon):
    values = haze(400) * np.repeat([1, 30, 1, 1], 100)
    readings, forecasts = values[:, None], values[:, None, None] + 0.1
    known = intervals.calibrate(readings[:100], forecasts[60:100], np.array([horizon]), 0.9, False)
    widths = intervals.track(known, readings, forecasts)[1].ravel()
    assert widths == pytest.approx(stepwise(known, values, values + 0.1), rel=1e-10)


def test_intervals_recover_after_a_stuck_sensor():
    values = 30 * haze(3000)
    values[1700:2700] = 20
    table = series_table(NO2=values)
    result = fp.backtest(fp.Forecaster("persistence", target="NO2"), table, test_fraction=0.1)
    assert result.scores["coverage"][0] > 0.75


def test_an_old_reading_gives_a_wider_interval_that_still_covers():
    values = noise(9000).cumsum()
    model = fp.Forecaster("persistence", target="v").fit(series_table(v=values[:3000]))
    table = series_table(v=np.where(np.arange(9000) % 50 < 35, values, np.nan))
    forecasts = model.predict(table, start=table["time"][3000])[:-1].assign(truth=values[3001:])
    assert 0.85 < forecasts.query("stale").eval("lower <= truth <= upper").mean() < 0.95


@settings(max_examples=15, deadline=None, derandomize=True)
@given(origin=st.integers(400, 1499), back=st.integers(0, 700))
def test_an_interval_depends_on_neither_the_start_nor_later_rows(fitted, origin, back):
    model, every = fitted
    table = TABLE[TABLE["time"] <= TIMES[origin]]
    forecasts = model.predict(table, start=TIMES[max(origin - back, 400)])
    made = [f[f["origin"] == TIMES[origin]].reset_index(drop=True) for f in (forecasts, every)]
    pd.testing.assert_frame_equal(*made, rtol=1e-6)


def test_two_blocks_of_history_give_the_same_intervals_as_all_of_it(fitted):
    model, every = fitted
    forecasts = model.predict(TABLE[TABLE["time"] >= TIMES[-480 - 24]])
    expected = every[every["origin"] == TIMES[-1]].reset_index(drop=True)
    pd.testing.assert_frame_equal(forecasts, expected, rtol=1e-6)


def test_a_miss_widens_the_next_interval_only_once_it_is_known():
    values = 30 * haze(400)
    calibration = intervals.calibrate(
        values[:, None], values[300:, None, None], np.array([3]), 0.9, True
    )
    forecasts = np.repeat(values[:, None, None], 2, axis=1)
    forecasts[100, 1] *= 9
    _, widths = intervals.track(calibration, values[:, None], forecasts[:, :1])
    _, after_miss = intervals.track(calibration, values[:, None], forecasts[:, 1:])
    assert (widths[101:103] == after_miss[101:103]).all()
    assert after_miss[103] > 1.2 * widths[103]


@pytest.mark.parametrize("value", [0, 7, -3])
def test_a_constant_series_has_an_interval_of_no_width(value):
    table = series_table(v=np.full(200, value))
    forecast = fp.Forecaster("persistence", target="v").fit(table).predict(table, thresholds=9)
    found = forecast[["lower", "upper", "chance_above_9"]].iloc[0].tolist()
    assert found == pytest.approx([value, value, 0])


def test_the_unit_does_not_matter():
    small, large = (scores(series_table(NO2=size * haze(600))) for size in (1e-3, 1e3))
    assert large["width"][0] == pytest.approx(1e6 * small["width"][0])
