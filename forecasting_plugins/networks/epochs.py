"""The loop over epochs that every network shares. It needs no torch, which is slow to import."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from metaheur.checks import whole

Weights = TypeVar("Weights")


def best_epoch(
    start: Weights,
    epoch: Callable[[float], Weights],
    validate: Callable[[Weights], float],
    *,
    epochs: int,
    patience: int,
    reduce_after: int | None = None,
    is_late: Callable[[], bool] = lambda: False,
    progress: bool = True,
) -> tuple[Weights, list[float]]:
    """The weights with the lowest validation loss, and every epoch's loss, the start's first.

    `epoch(factor)` trains once more, at `factor` times the learning rate. The factor halves after
    each `reduce_after` epochs without a gain. The loop ends after `patience` such epochs, or once
    `is_late()`. A long run shows a progress bar on a terminal.
    """
    epochs, patience = whole("epochs", epochs, least=0), whole("patience", patience)
    reduce_after = patience if reduce_after is None else whole("reduce_after", reduce_after)
    best, lowest, waited, factor = start, validate(start), 0, 1.0
    losses, hidden = [lowest], None if progress else True
    with tqdm(total=epochs, unit=" epochs", delay=1, leave=False, disable=hidden) as bar:
        while len(losses) <= epochs and waited < patience:
            weights = epoch(factor)
            losses.append(loss := validate(weights))
            waited += 1
            if loss < lowest:
                best, lowest, waited = weights, loss, 0
            elif waited % reduce_after == 0:
                factor /= 2
            bar.set_postfix_str(f"validation loss {lowest:.4g}", refresh=False)
            bar.update()
            if is_late():
                break
    return best, losses


def shuffled(count: int, size: int, least: int, rng: np.random.Generator) -> list[np.ndarray]:
    """An epoch's batches of row numbers.

    Few rows are gone through several times, to make at least `least` batches, so that patience
    means as much on them as on many.
    """
    size = min(size, count)
    order = rng.permutation(math.ceil(least * size / count) * count) % count
    return np.array_split(order, math.ceil(len(order) / size))
