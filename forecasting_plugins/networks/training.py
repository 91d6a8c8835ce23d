"""The trainer of every torch network."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forecasting_plugins import checks
from forecasting_plugins.networks.epochs import best_epoch, shuffled
from metaheur.checks import number, positive, whole
from metaheur.errors import UsageError

Weights = list[Tensor]
Loss = Callable[[Tensor, Tensor], Tensor]  # of outputs and targets, element by element

LOSSES: dict[str, Loss] = {
    "mse": partial(functional.mse_loss, reduction="none"),
    "mae": partial(functional.l1_loss, reduction="none"),
    "huber": partial(functional.huber_loss, reduction="none"),
}
SCHEDULES = ("plateau", "cosine")
SMALLER = "a smaller batch_size or window, or fewer units or layers"
_WARM_UP = 0.05  # the share of the steps over which the cosine schedule rises
_BATCHES = 2  # validated at once; with no gradients, they take less memory than a step
_STREAM = threading.RLock()  # all threads draw from torch's one stream


@dataclass(frozen=True)
class Examples:
    """What a network learns from, on the network's device.

    `inputs[rows]`, for a tensor of row numbers, is the network's argument or a tuple of them. So
    `inputs` may be a tensor, or an object that builds each batch when asked.
    """

    inputs: Any
    y: Tensor  # (rows, outputs), NaN where nothing was observed
    weights: Tensor | None = None  # of each error in the loss: (rows, 1) or (rows, outputs)


@torch.enable_grad()
def train(
    network: nn.Module,
    training: Examples,
    validation: Examples | None,
    *,
    loss: str | Loss = "mse",
    epochs: int = 50,
    patience: int = 5,
    batch_size: int = 128,
    least_steps: int = 10,
    learning_rate: float = 0.003,
    schedule: str = "plateau",
    reduce_after: int = 2,
    decay: float = 0.0,
    clip: float | None = None,
    seed: int = 0,
    deadline: float = math.inf,
    spare_rows: int = 0,
    progress: bool = True,
) -> list[float]:
    """Train by AdamW from the present weights, and leave those that validate best in place.

    What is validated is the mean of an epoch's weights, which is free of the jitter of single
    batches. Returns the validation loss at the start and after each epoch. With no
    `validation` every epoch is run, and the last weights stay.

    Args:
        loss: a name in `LOSSES`, or a function like them.
        epochs, patience: the most epochs, and the most in a row without a gain.
        least_steps: the fewest batches in an epoch; few rows are repeated to fill them.
        schedule: "plateau" halves the learning rate after `reduce_after` epochs without a gain.
            "cosine" lowers it to zero over `epochs`, which suits a short run.
        decay: each step shrinks the weights by this times the learning rate.
        clip: the largest norm of a gradient.
        deadline: on the clock of `time.monotonic`. The epoch under way is cut short and validated.
        spare_rows: leave time before the deadline to predict this many rows.
    """
    cost = loss if callable(loss) else LOSSES[checks.one_of("loss", loss, LOSSES)]
    batch_size = whole("batch_size", batch_size)
    learning_rate = positive("learning_rate", learning_rate)
    cosine = checks.one_of("schedule", schedule, SCHEDULES) == "cosine"
    decay = number("decay", decay, least=0)
    parameters = list(network.parameters())
    optimizer = torch.optim.AdamW(parameters, learning_rate, weight_decay=decay, fused=True)
    live = [values for values in network.state_dict().values() if values.is_floating_point()]
    rng, steps, latest = np.random.default_rng(seed), 0, _copy(live)
    reserve = 0.0  # seconds for a last validation and the spare rows

    def is_late() -> bool:
        return time.monotonic() + reserve > deadline

    def epoch(factor: float) -> Weights:
        nonlocal steps, latest
        network.train()
        _assign(live, latest)
        means = _copy(live)
        batches = shuffled(len(training.y), batch_size, least_steps, rng)
        for count, batch in enumerate(batches, 1):
            share = _cosine((steps + 0.5) / (epochs * len(batches))) if cosine else factor
            optimizer.param_groups[0]["lr"] = share * learning_rate
            optimizer.zero_grad()
            rows = torch.from_numpy(batch).to(training.y.device)
            _mean_loss(cost, _call(network, training.inputs[rows]), training, rows).backward()
            if clip is not None:
                nn.utils.clip_grad_norm_(parameters, clip)
            optimizer.step()
            for mean, values in zip(means, live, strict=True):
                mean.lerp_(values, 1 / count)
            steps += 1
            if is_late():
                break
        latest = _copy(live)
        return means

    if validation is None:
        with seeded(seed):
            for _ in range(epochs):
                if time.monotonic() <= deadline:
                    epoch(1.0)
        return []

    def validate(weights: Weights) -> float:
        nonlocal reserve
        _assign(live, weights)
        began = time.monotonic()
        outputs = predict(network, validation.inputs, len(validation.y), _BATCHES * batch_size)
        error = float(_mean_loss(cost, outputs, validation, slice(None)))
        reserve = (time.monotonic() - began) * (1 + spare_rows / len(outputs))
        return error

    with seeded(seed):
        best, losses = best_epoch(
            latest,
            epoch,
            validate,
            epochs=epochs,
            patience=patience,
            reduce_after=reduce_after,
            is_late=is_late,
            progress=progress,
        )
    _assign(live, best)
    return losses


@torch.no_grad()
def predict(network: nn.Module, inputs: Any, count: int, block: int) -> Tensor:
    """The outputs for the first `count` rows of `inputs`, `block` at a time, without dropout."""
    network.eval()
    rows = torch.arange(count, device=next(network.parameters()).device)
    return torch.cat([_call(network, inputs[part]) for part in rows.split(block)])


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Fix torch's random numbers inside the block, and leave the caller's own stream as it was.

    Threads take turns, since a recurrent layer's dropout cannot be given a generator of its own.
    """
    # There are no CUDA generators until a GPU is used, so this never starts one.
    with _STREAM, torch.random.fork_rng(range(len(torch.cuda.default_generators))):
        for generator in torch.default_generator, *torch.cuda.default_generators:
            generator.manual_seed(seed)
        yield


@contextmanager
def memory_guard() -> Iterator[None]:
    """Name the remedy if the machine's memory, or a limit such as `ulimit -v`, is reached."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On the CPU, torch has no type of its own for this.
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or "alloc" in str(error):
            raise UsageError(f"the network does not fit in memory; use {SMALLER}") from None
        raise


def find_device(name: str) -> torch.device:
    """The device that "cpu" or "cuda" means, if torch can use it."""
    if checks.one_of("device", name, ("cpu", "cuda")) == "cuda" and not torch.cuda.is_available():
        raise UsageError(
            "torch finds no GPU; install a CUDA build of torch on a machine with one, or leave "
            "the device out"
        )
    return torch.device(name)


def _copy(weights: Weights) -> Weights:
    return [values.clone() for values in weights]


def _assign(live: Weights, weights: Weights) -> None:
    for target, values in zip(live, weights, strict=True):
        target.copy_(values)


def _call(network: nn.Module, inputs: Any) -> Tensor:
    return network(*inputs) if isinstance(inputs, tuple) else network(inputs)


def _mean_loss(cost: Loss, outputs: Tensor, examples: Examples, rows: Tensor | slice) -> Tensor:
    y = examples.y[rows]
    observed = ~y.isnan()
    weights = observed if examples.weights is None else observed * examples.weights[rows]
    return (cost(outputs, y.nan_to_num()) * weights).sum() / observed.sum().clamp(min=1)


def _cosine(progress: float) -> float:
    return min(progress / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * progress))
