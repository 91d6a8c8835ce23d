"""The keywords of a `Forecaster`, checked once."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecasting_plugins import checks
from metaheur.checks import positive, whole
from metaheur.errors import UsageError

MOST_HORIZONS = 1000
_MOST_IN_OPTION = 10_000


@dataclass
class Settings:
    """See `Forecaster` for what each means."""

    target: str
    horizons: Any
    seed: int
    max_time: float | None
    max_evals: int | None
    optimizer: str | None
    stations: Any
    level: float
    preset: str | None
    options: Any
    device: str = "cpu"
    workers: Any = None
    checkpoint: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.target, str):
            raise UsageError(f"target must be the name of one column, not {self.target!r}")
        horizons = checks.at_most("horizons", self.horizons, MOST_HORIZONS, least=1)
        self.horizons = tuple(sorted({whole("a horizon", h) for h in horizons}))
        self.seed = whole("seed", self.seed, 0, 2**32 - 1)
        self.level = checks.fraction("level", self.level)
        if self.max_time is not None:
            self.max_time = positive("max_time", self.max_time)
        if self.max_evals is not None:
            self.max_evals = whole("max_evals", self.max_evals)
        if self.stations is not None:
            self.stations = list(dict.fromkeys(map(str, checks.listed(self.stations))))
            if not self.stations:
                raise UsageError("stations is empty; name some, or leave it out to forecast all")
        if not isinstance(self.options, Mapping | None):
            raise UsageError(f"options must be a dict, not {self.options!r}")
        self.options = dict(self.options or {})
        for name, value in self.options.items():  # as they would come back from storage
            if isinstance(value, list | tuple | range | pd.Index | np.ndarray):
                self.options[name] = checks.at_most(f"values for {name}", value, _MOST_IN_OPTION)

    def search_keywords(self) -> set[str]:
        """Those given of the keywords that only some models can honour."""
        unset = {
            "optimizer": (None,),
            "workers": (None, 1),
            "checkpoint": (None,),
            "device": ("cpu",),
        }
        return {name for name, values in unset.items() if getattr(self, name) not in values}

    def stored(self) -> dict[str, Any]:
        """What describes the model, without what only says where it was fitted."""
        local = ("device", "workers", "checkpoint")
        return {name: value for name, value in vars(self).items() if name not in local}
