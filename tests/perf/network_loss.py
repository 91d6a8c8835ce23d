"""Candidates scored per second: the fused network loss beside NumPy and torch.

    python tests/perf/network_loss.py

One thread. All three work in the same type and take turns; each figure is the best of its repeats.
"""

import time

import numpy as np
import torch
from threadpoolctl import threadpool_limits

import forecasting_plugins as fp
import metaheur as mh

# Rows, inputs, hidden units, outputs, activation, population.
CASES = [
    (4500, 6, 7, 1, "sigmoid", 30),
    (4500, 6, 7, 1, "tanh", 30),
    (4500, 6, 7, 1, "relu", 30),
    (300, 6, 7, 1, "sigmoid", 30),
    (45_000, 6, 7, 1, "sigmoid", 30),
    (4096, 50, 32, 4, "relu", 30),
    (4500, 100, 256, 1, "sigmoid", 6),
    (2000, 512, 512, 1, "relu", 6),
]
NUMPY = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
}


def least_seconds(*functions):
    least = [np.inf] * len(functions)
    for _ in range(3):
        for k, function in enumerate(functions):
            end = time.perf_counter() + 0.12
            while (began := time.perf_counter()) < end:
                function()
                least[k] = min(least[k], time.perf_counter() - began)
    return least


def measure(rows, inputs, hidden, outputs, activation, population, dtype):
    """The kernel's rate, the share of it that a PSO run keeps, and its lead over each peer."""
    rng = np.random.default_rng(0)
    X, y = (rng.normal(size=(rows, width)).astype(dtype) for width in (inputs, outputs))
    problem = fp.NetworkWeights(X, y, hidden, activation=activation, scale="none")
    weights = rng.uniform(-1, 1, (population, problem.dim)).astype(dtype)
    layers = problem.network(weights[0]).layers

    def numpy_loop():
        losses = []
        for first, second in map(layers, weights):
            units = NUMPY[activation](X @ first[:, :-1].T + first[:, -1])
            losses.append(np.mean((units @ second[:, :-1].T + second[:, -1] - y) ** 2))
        return losses

    columns, targets, batch = (torch.tensor(a.copy()) for a in (X.T, y.T, weights))

    def torch_batch():
        """One matrix product for the hidden units of the whole population, changed in place."""
        first = batch[:, : hidden * (inputs + 1)].reshape(-1, inputs + 1)
        second = batch[:, hidden * (inputs + 1) :].reshape(population, outputs, -1)
        units = getattr(torch, activation + "_")(torch.addmm(first[:, -1:], first[:, :-1], columns))
        out = torch.baddbmm(second[..., -1:], second[..., :-1], units.view(population, hidden, -1))
        return out.sub_(targets).square_().mean((1, 2))

    for peer in (numpy_loop, torch_batch):
        np.testing.assert_allclose(problem(weights), peer(), 1e-12 if dtype == "float64" else 1e-5)
    generations = int(np.clip(2e9 / (rows * problem.dim * population), 2, 200))
    run = {"max_evals": population * generations, "population": population, "dtype": dtype}
    ours, by_numpy, by_torch, search = least_seconds(
        lambda: problem(weights),
        numpy_loop,
        torch_batch,
        lambda: mh.minimize(problem, method="pso", seed=0, threads=1, **run),
    )
    return (
        f"{population / ours:,.0f} ({generations * ours / search:.0%}) "
        f"| {by_numpy / ours:.1f}× | {by_torch / ours:.1f}×"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("| Network | Rows | float32 | NumPy | torch | float64 | NumPy | torch |")
    with threadpool_limits(1):
        for case in CASES:
            cells = " | ".join(measure(*case, dtype) for dtype in ("float32", "float64"))
            print("| {1}-{2}-{3} {4} | {0:,}".format(*case), f"| {cells} |", flush=True)
