import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import forecasting_plugins as fp
from forecasting_plugins.forecasters.auto import linear, networks
from metaheur.errors import UsageError
from tests.forecasting_plugins.tables import first_steps, noise, series_table

CAUSE = noise(1100)
BENT = series_table(v=np.roll(np.abs(CAUSE), 1), cause=CAUSE)  # no line can follow it


def bent_model(**keywords):
    keywords = {"max_evals": 1, "options": {"lags": []}} | keywords
    return fp.Forecaster(target="v", **keywords)


def families(model):
    return {member["family"] for member in model.fitted.state["members"]}


def skill(table, **keywords):
    return fp.backtest(fp.Forecaster(target="v", **keywords), table).scores["skill"][0]


@pytest.fixture(scope="module")
def bent():
    return bent_model().fit(first_steps(BENT, 1000))


def test_keeps_persistence_where_nothing_beats_it():
    table = series_table(v=np.append(noise(100), np.full(200, 3.0)), other=noise(300, 1))
    model = fp.Forecaster(target="v").fit(table)
    assert "persistence" in model.fitted.state["chosen"][0]
    assert model.predict(table.drop(columns="other"))["forecast"][0] == 3


def test_is_seldom_fooled_by_a_short_random_walk():
    tables = [series_table(v=noise(200, k).cumsum(), other=noise(200, k + 50)) for k in range(20)]
    assert sum(not families(fp.Forecaster(target="v").fit(table)) for table in tables) >= 15


def test_a_few_calm_weeks_are_not_followed_far_into_an_episode():
    """A calm series returns to its mean at once, and the episode that follows does not."""
    values = 30 + noise(500)
    values[360:] += 12 * np.sin(np.linspace(0, np.pi, 140))
    assert skill(series_table(v=values)) > -0.15


def test_learns_what_can_be_learnt():
    cause = noise(600)
    assert skill(series_table(v=np.roll(cause, 1), cause=cause)) > 0.9


def test_keeps_ridge_where_networks_add_nothing():
    table = series_table(v=noise(1100, 1), cause=CAUSE)
    assert families(bent_model().fit(table)) == {"ridge"}


def test_gets_a_network_where_one_is_needed(bent):
    forecasts = bent.predict(BENT, start=BENT["time"][1000])["forecast"]
    assert "near" in families(bent)
    assert np.abs(forecasts - np.abs(CAUSE[1000:])).mean() < 0.2  # a line's is about 0.5


def test_a_model_with_networks_keeps_every_promise(monkeypatch):
    monkeypatch.setitem(networks.Near.first, "passes", 3)
    table = fp.synthetic_table(stations=5, steps=400)[["station", "time", "PM2.5", "CO", "wd"]]
    table["PM2.5"] = np.abs(table["CO"].diff()).shift()
    model = fp.Forecaster(target="PM2.5", horizons=[1, 2], max_evals=1)
    assert families(model.fit(first_steps(table, 301))) > {"ridge"}
    fp.check_model(model, table)


def test_forecasting_imports_neither_torch_nor_numba(bent, tmp_path):
    bent.save(tmp_path / "model")
    BENT.to_csv(tmp_path / "new.csv", index=False)
    code = (
        "import sys, forecasting_plugins as fp;"
        "fp.load('model').predict(fp.read_table('new.csv'));"
        "sys.exit(bool({'torch', 'numba', 'sklearn'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_neighbours_lead_is_found_among_many_stations():
    """The wave reaches each station a step after the one before it."""
    wave = noise(500).cumsum()
    stations = [series_table(station=f"s{k}", v=wave[30 - k : 430 - k]) for k in range(20)]
    assert skill(pd.concat(stations), stations=["s8", "s12"]) > 0.3


def test_a_weekly_pattern_is_found_in_quarter_hours_with_a_third_missing():
    step = np.arange(96 * 100)
    week = np.repeat(noise(7), 96)[step % 672] * np.sin(2 * np.pi * step / 96)
    values = np.where(noise(len(step), 1) > 0.43, np.nan, 10 * week + noise(len(step), 2))
    assert skill(series_table("15min", v=values), horizons=96) > 0.6


def test_a_temperature_is_forecast_below_zero_and_a_concentration_is_not():
    falling = np.linspace(100, 0.5, 200)
    table = series_table("D", TEMP=falling, SO2=falling)
    lowest = [
        fp.Forecaster(target=name, horizons=7).fit(table).predict(table)["forecast"][0]
        for name in ("TEMP", "SO2")
    ]
    assert lowest == pytest.approx([-3, 0], abs=0.3)


def test_the_refit_learns_from_the_calibration_span_but_never_forecasts_it():
    cause = noise(400)
    tables = [series_table(v=np.roll(cause, 1), cause=cause) for _ in range(2)]
    tables[1].loc[350:, "v"] *= -1  # only in the last 15%
    models = [fp.Forecaster(target="v").fit(table) for table in tables]
    series, _ = models[0].origins(tables[0], None)
    first, second = (model.forecasts_from(series, series.origins(340, 400)) for model in models)
    assert (first[:-1] == second[:-1]).all()
    assert first[-1] != pytest.approx(second[-1], rel=0.05)


@pytest.mark.parametrize("optimizer", [None, "random"])
def test_the_search_keeps_to_its_budget_and_reports_its_progress(optimizer):
    model = fp.Forecaster(target="PM2.5", max_evals=30, optimizer=optimizer)
    search = model.fit(fp.synthetic_table(stations=1, steps=500)).fitted.state["search"]
    assert 0 < search["evaluations"][-1] <= 30
    assert (np.diff(search["best"]) <= 0).all()
    assert search["best"][-1] < search["best"][0] == 1


def test_an_interrupted_fit_resumes(tmp_path, monkeypatch):
    calls, learn = [], networks.learn

    def counted(*arguments):
        calls.append(None)
        if len(calls) == stop:
            raise KeyboardInterrupt
        return learn(*arguments)

    monkeypatch.setattr(networks, "learn", counted)
    monkeypatch.setitem(networks.Near.first, "passes", 2)
    stop = 0
    whole = bent_model(max_evals=12).fit(BENT)
    stop, unbroken = len(calls) + 8, len(calls)
    with pytest.raises(KeyboardInterrupt):
        bent_model(max_evals=12, checkpoint=tmp_path).fit(BENT)
    resumed = bent_model(max_evals=12, checkpoint=tmp_path).fit(BENT)
    assert len(calls) - stop < unbroken
    assert_frame_equal(resumed.predict(BENT), whole.predict(BENT))


def test_with_no_time_at_all_it_is_still_ridge():
    table = series_table(v=np.roll(CAUSE, 1), cause=CAUSE)
    model = fp.Forecaster(target="v", max_time=1e-3).fit(table)
    assert families(model) == {"ridge"}
    assert np.isfinite(model.predict(table)["forecast"]).all()


def test_ridge_stands_in_for_a_network_that_is_not_trained_in_time(monkeypatch):
    learn = networks.learn

    def only_in_folds(params, training, seed, deadline):
        return learn(params, training, seed, deadline) if len(training.rows.X) < 800 else None

    monkeypatch.setattr(networks, "learn", only_in_folds)
    state = bent_model().fit(BENT).fitted.state
    assert [member["family"] for member in state["members"]] == [linear.Linear.name]
    assert state["members"][0]["weights"] > 0.8
    assert "Time ran out" in state["chosen"][-1]


def test_inputs_must_hold_the_target():
    with pytest.raises(UsageError, match="add it to inputs"):
        fp.Forecaster(target="v", options={"inputs": ["cause"]}).fit(BENT)
