"""The torch side of `auto`'s networks."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from forecasting_plugins.forecasters.auto.family import Params
from forecasting_plugins.networks import training

_MASKS = 4096  # dropout masks that are drawn once and reused; drawing costs more than a step
# bfloat16 saves a third of the time where the processor has it, and is very slow elsewhere.
_HALVED = torch.cpu.get_capabilities().get("avx512_bf16", False)


def train(
    blocks: Iterable[tuple[np.ndarray, np.ndarray]],
    y: np.ndarray,
    emphasis: np.ndarray,
    params: Params,
    seed: int,
    deadline: float,
) -> list[list[np.ndarray]]:
    """Each layer's weights and biases, from blocks of inputs and levers."""
    batch = int(np.clip(len(y) // 150, 32, 512))
    dtype = torch.bfloat16 if _HALVED and batch >= 128 else torch.float32
    pairs = [(torch.from_numpy(X).to(dtype), torch.from_numpy(levers)) for X, levers in blocks]
    inputs, levers = (torch.cat(parts) for parts in zip(*pairs, strict=True))
    del pairs
    weights = torch.from_numpy(emphasis).float()

    def loss(outputs: Tensor, targets: Tensor) -> Tensor:
        errors = functional.huber_loss(outputs, targets, reduction="none", delta=params["huber"])
        return errors * weights

    with training.seeded(seed):
        hidden = [params["width"], *[params["width"] // 2] * (params["depth"] - 1)]
        network = _Network([inputs.shape[1], *hidden, y.shape[1] * levers.shape[1]])
        batches = _Batches(inputs, levers, params["dropout"], batch)
    training.train(
        network,
        training.Examples(batches, torch.from_numpy(y)),
        None,
        loss=loss,
        epochs=params["passes"],
        batch_size=batch,
        learning_rate=params["learning_rate"],
        schedule="cosine",
        decay=params["decay"],
        seed=seed,
        deadline=deadline,
    )
    arrays = [values.detach().numpy() for values in network.parameters()]
    return [[w.T.copy(), b] for w, b in zip(arrays[::2], arrays[1::2], strict=True)]


class _Network(nn.Module):
    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Linear(*pair, dtype=torch.float32) for pair in pairwise(sizes)
        )
        with torch.no_grad():  # so that training starts close to persistence
            for values in self.layers[-1].parameters():
                values.mul_(0.1)

    def forward(self, values: Tensor, levers: Tensor) -> Tensor:
        *hidden, last = self.layers
        with torch.autocast("cpu", enabled=values.dtype == torch.bfloat16):
            for layer in hidden:
                values = layer(values).relu_()
            shares = last(values).float()
        return (shares.view(len(levers), -1, levers.shape[1]) * levers[:, None]).sum(dim=2)


class _Batches:
    """Inputs with a share of their values dropped, and their levers."""

    def __init__(self, inputs: Tensor, levers: Tensor, dropout: float, batch: int) -> None:
        self.inputs, self.levers, self.first = inputs, levers, 0
        kept = torch.rand(_MASKS + batch, inputs.shape[1]) >= dropout
        self.masks = (kept / (1 - dropout)).to(inputs.dtype)

    def __getitem__(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        self.first = (self.first + 1237) % _MASKS
        masks = self.masks[self.first : self.first + len(rows)]
        return self.inputs.index_select(0, rows).mul_(masks), self.levers.index_select(0, rows)
