"""A network's loss over all rows as one kernel, the same source for the CPU and the GPU.

Rows are taken a tile at a time, with each input's values side by side. Every innermost loop runs
over the rows of a tile: the CPU fills its vector registers with them, and the GPU gives each row
to one thread, which reads only what it wrote itself. Nothing the size of rows × units is stored.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from forecasting_plugins.search.curves import CURVES
from forecasting_plugins.search.network import Network
from metaheur.kernels import Formula, coordinates, total
from metaheur.kernels.compiler import Kernel
from metaheur.kernels.state import aligned_zeros

Array = np.ndarray

GROUP = 8  # the most inputs added in one pass over a tile
HEADER = 8  # numbers before the first tile, so that the tiles stay aligned in memory
_TILE, _SMALL_TILE = 256, 64  # rows; few would be mostly padding in the larger


class NetworkLoss(Formula):
    """The mean loss on scaled rows, as a function of the weights. NaN in `y` is passed over.

    Weights in float32 are scored in float32, twice as many at a time, except on the GPU, whose
    kernels cannot view an array as another type. So the data holds the tiles in both types.
    """

    def __init__(self, network: Network, X: Array, y: Array) -> None:
        inputs, hidden = network.inputs, network.hidden
        tile = _TILE if len(X) > 4 * _TILE else _SMALL_TILE
        tiles = -(-len(X) // tile)
        rows = np.zeros((tiles * tile, inputs + network.outputs))
        rows[: len(X), :inputs], rows[: len(X), inputs:], rows[len(X) :, inputs:] = X, y, np.nan
        tiled = rows.reshape(tiles, tile, -1).transpose(0, 2, 1)
        data = aligned_zeros(1, HEADER + rows.size * 3 // 2)[0]
        data[:5] = inputs, hidden, network.outputs, tiles, np.sum(~np.isnan(y))
        data[HEADER : HEADER + rows.size].reshape(tiled.shape)[:] = tiled
        data[HEADER + rows.size :].view(np.float32).reshape(tiled.shape)[:] = tiled
        curves = network.activation, network.output, network.loss
        form, work_size = (tile, inputs % GROUP, hidden % GROUP, curves), tile * (hidden + 1)
        super().__init__(_compose(np.float64, *form), data, work_size)
        self.single = Formula(_compose(np.float32, *form), data, work_size)

    def kernel(self, dtype: np.dtype) -> Kernel:
        return self.single.kernel(dtype) if dtype == np.float32 else super().kernel(dtype)

    def __call__(self, rows: Array) -> Array:
        return self.single(rows) if rows.dtype == np.float32 else super().__call__(rows)


def _doubles(data: Array, work: Array, size: np.int64) -> tuple[Array, Array]:
    return data[HEADER:], work


def _singles(data: Array, work: Array, size: np.int64) -> tuple[Array, Array]:
    return data[HEADER + size :].view(np.float32), work.view(np.float32)


@cache
def _compose(
    real: Any, tile: int, odd_inputs: int, odd_units: int, curves: tuple[str, ...]
) -> Callable[..., float]:
    first, second = _layer(real, tile, odd_inputs), _layer(real, tile, odd_units)
    inner, outer, cost = (CURVES[real][name] for name in curves)
    typed = _singles if real is np.float32 else _doubles

    def network_loss(x: Array, data: Array, work: Array) -> float:
        inputs, hidden, outputs = np.int64(data[0]), np.int64(data[1]), np.int64(data[2])
        count, size = np.int64(data[3]), (inputs + outputs) * tile
        tiles, units = typed(data, work, count * size)
        summed, result = 0.0, units[hidden * tile :]
        for t in range(count):
            rows, part = tiles[t * size :], real(0)
            first(x, hidden, inputs, rows, units)
            for h in range(hidden):
                unit = units[h * tile :]
                for r in coordinates(tile):
                    unit[r] = inner(unit[r])
            for o in range(outputs):
                second(x[hidden * (inputs + 1) + o * (hidden + 1) :], 1, hidden, units, result)
                y = rows[(inputs + o) * tile :]
                for r in coordinates(tile):
                    error = cost(real(outer(result[r])) - y[r])
                    part += error if y[r] == y[r] else real(0)
            summed += part
        return total(summed) / data[4]

    return network_loss


def _layer(real: Any, tile: int, remainder: int) -> Callable[..., None]:
    """A layer whose inputs come in one short group and then full ones."""
    short = remainder or GROUP
    begin, extend = _adder(real, tile, short, True), _adder(real, tile, GROUP, False)

    def layer(weights: Array, units: int, inputs: int, source: Array, sums: Array) -> None:
        for u in range(units):
            own = weights[u * (inputs + 1) :]
            begin(own, real(own[inputs]), source, sums[u * tile :])
        for start in range(short, inputs, GROUP):
            for u in range(units):
                own = weights[u * (inputs + 1) + start :]
                extend(own, real(0), source[start * tile :], sums[u * tile :])

    return layer


def _adder(real: Any, tile: int, n: int, from_bias: bool) -> Callable[..., None]:
    """Adds n weighted inputs to a unit's sums, or to its bias.

    It is written out, and n is a constant, so that the weights stay in registers and the terms
    past n compile to nothing. As a loop it is four times slower.
    """

    def add(w: Array, bias: float, v: Array, sums: Array) -> None:
        w0, w1, w2, w3 = real(w[0]), real(w[1 % n]), real(w[2 % n]), real(w[3 % n])
        w4, w5, w6, w7 = real(w[4 % n]), real(w[5 % n]), real(w[6 % n]), real(w[7 % n])
        for r in coordinates(tile):
            a = (bias if from_bias else sums[r]) + w0 * v[r]
            a = a + w1 * v[r + tile] if n > 1 else a
            a = a + w2 * v[r + 2 * tile] if n > 2 else a
            a = a + w3 * v[r + 3 * tile] if n > 3 else a
            a = a + w4 * v[r + 4 * tile] if n > 4 else a
            a = a + w5 * v[r + 5 * tile] if n > 5 else a
            a = a + w6 * v[r + 6 * tile] if n > 6 else a
            sums[r] = a + w7 * v[r + 7 * tile] if n > 7 else a

    return add
