"""The sections on how good the forecasts were."""

import numpy as np
import pandas as pd

from forecasting_plugins import metrics
from forecasting_plugins.forecaster import Forecaster
from forecasting_plugins.report import pictures
from forecasting_plugins.report.words import ahead, listed, number, share, table
from metaheur import page

_MOST_STATIONS = 12  # that get pictures
_MOST_ROWS = 24  # of a table that is not folded away


def errors(forecaster: Forecaster, forecasts: pd.DataFrame) -> list[str]:
    level, step = forecaster.settings.level, forecaster.fitted.step
    scores = _scores(forecasts, ["horizon"])
    skills = scores["skill"].dropna()
    verdict = f"{level * 100:g}% intervals covered {_range(scores['coverage'])} of the readings."
    if len(skills) and forecaster.name != "persistence":
        verdict = f"Skill over persistence was {_range(skills)}, and {verdict}"
    if losses := [ahead(h, step) for h in scores["horizon"][scores["skill"] < 0]]:
        where = listed(losses) if len(losses) <= 3 else f"{len(losses)} of {len(scores)} horizons"
        verdict += f" Persistence did better at {where}."
    parts: list[str] = [
        page.tag("p", verdict, class_="marked"),
        page.tag("h2", "Errors by horizon"),
        page.paragraph(
            "Persistence repeats the latest reading. Skill is the share of its RMSE that the model "
            "saves. Top tenth is the coverage where the forecast was among the highest 10%. Only "
            "real readings are scored."
        ),
    ]
    if len(scores) > 1:
        picture = pictures.by_horizon(scores, level, forecaster.fitted.step_in_words)
        parts.append(page.image(picture, "RMSE and coverage by horizon"))
    figures = _table(scores, step)
    parts.append(figures if len(scores) <= _MOST_ROWS else page.folded("Every horizon", figures))
    if len(forecaster.fitted.stations) > 1:
        ends = forecasts[forecasts["horizon"].isin(_ends(forecaster))]
        by_station = _table(_scores(ends, ["station", "horizon"]), step)
        parts.append(page.folded("By station", by_station))
    return parts


def against_observations(forecaster: Forecaster, forecasts: pd.DataFrame) -> list[str]:
    level, step = forecaster.settings.level, forecaster.fitted.step
    ends = forecasts[forecasts["horizon"].isin(_ends(forecaster))]
    stations = [(name, own) for name, own in ends.groupby("station") if own["observed"].count()]
    text = "Each forecast stands at the time that it was for."
    if len(stations) > _MOST_STATIONS:
        text += f" The first {_MOST_STATIONS} of {len(stations)} stations are drawn."
    parts: list[str] = [page.tag("h2", "Forecasts against observations"), page.paragraph(text)]
    for place, (name, own) in enumerate(stations[:_MOST_STATIONS]):
        by_horizon = {f"{ahead(h, step)} ahead": part for h, part in own.groupby("horizon")}
        picture = page.image(pictures.forecasts(by_horizon, level), f"Forecasts at {name}")
        parts += [page.folded(name, picture)] if place else [page.tag("h3", name), picture]
    return parts


def _ends(forecaster: Forecaster) -> list[int]:
    return [forecaster.settings.horizons[0], forecaster.settings.horizons[-1]]


def _range(shares: pd.Series) -> str:
    return " to ".join(dict.fromkeys(map(share, [shares.min(), shares.max()])))


def _scores(forecasts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    naive = np.square(forecasts["persistence"] - forecasts["observed"])
    baseline = naive.groupby([forecasts[name] for name in by]).mean() ** 0.5
    return metrics.score("", forecasts, by).join(baseline.rename("baseline"), on=by)


def _table(scores: pd.DataFrame, step: float) -> page.Html:
    columns = {"station": scores["station"]} if "station" in scores else {}
    columns |= {
        "ahead": [ahead(horizon, step) for horizon in scores["horizon"]],
        "readings": scores["n"].map("{:,}".format),
        "RMSE": scores["rmse"].map(number),
        "RMSE of persistence": scores["baseline"].map(number),
        "skill": scores["skill"].map(share),
        "MAE": scores["mae"].map(number),
        "R²": ["–" if np.isnan(r2) else f"{r2:z.3f}" for r2 in scores["r2"]],
        "coverage": scores["coverage"].map(share),
        "top tenth": scores["top_coverage"].map(share),
        "mean width": scores["width"].map(number),
    }
    for name in scores.filter(like="brier_"):
        columns[name.replace("brier_", "Brier above ")] = scores[name].map("{:.3f}".format)
    if "category_hits" in scores:
        columns["right category"] = scores["category_hits"].map(share)
    return table(columns, text=[0] if "station" in scores else [])
