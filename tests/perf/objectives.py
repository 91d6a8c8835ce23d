"""Time each form of objective and space beside its fastest peer, in µs for each evaluation.

    python tests/perf/objectives.py

The peers install with: pip install pygmo fcmaes
The objectives do next to nothing, so the times are the solvers' own.
"""

import numba
import numpy as np
import peers
from racing import ours, race, show

import metaheur as mh

SIZES = [(10, 5, 2000), (30, 10, 500), (200, 100, 50)]  # population, dimension, generations


def first(x):
    return x[0]


def second(x):
    return x[1]


def square(x):
    return x[0] * x[0]


@numba.njit
def sphere(x):
    total = 0.0
    for value in x:
        total += (value - 1) ** 2
    return total


@numba.njit
def spheres(rows):
    scores = np.empty(len(rows))
    for i in range(len(rows)):
        scores[i] = sphere(rows[i])
    return scores


def asking(method, size, dim, generations):
    def run():
        settings = {"population": size, "max_evals": size * generations, "seed": 0, "threads": 1}
        search = mh.create(method, [(-5, 5)] * dim, **settings)
        while not search.done:
            search.tell(spheres(search.ask()))
        return size * generations

    return run


def calling(functions, size, dim, generations):
    """The calls alone, each on a copy of the point: what no solver can be under."""
    rows = np.random.default_rng(0).random((size, dim))

    def run():
        for _ in range(generations):
            for function in functions:
                [function(x) for x in rows.copy()]
        return size * generations

    return run


def forms(size, dim, generations):
    shape, box, half = (size, dim, generations), [(-5, 5)] * dim, dim // 2
    mixed = [mh.Real(-5, 5)] * (dim - half) + [mh.Integer(-5, 5)] * half
    names = list(range(dim))

    def run(fun, space=box, method="pso", **settings):
        return ours(method, fun, space, size, size * generations, **settings)

    def named(x):
        values = x.tolist()
        values[-half:] = map(int, values[-half:])
        return square(dict(zip(names, values)))  # noqa: B905

    yield "numba", {"pso": run(sphere), "pygmo": peers.pygmo("pso", sphere, *shape)}
    yield (
        "python",
        {
            "pso": run(first),
            "pygmo": peers.pygmo("pso", first, *shape),
            "calls": calling([first], *shape),
        },
    )
    yield (
        "vectorized",
        {
            "pso": run(spheres, vectorized=True),
            "pygmo": peers.pygmo_batches(spheres, *shape),
        },
    )
    yield (
        "constraint",
        {
            "pso": run(first, constraints=second),
            "pygmo": peers.pygmo("pso", first, *shape, constraint=second),
            "calls": calling([first, second], *shape),
        },
    )
    yield (
        "integers",
        {
            "pso": run(square, mixed),
            "ga": run(square, mixed, "ga"),
            "noisy ga": run(square, mixed, "ga", noisy=True),
            "pygmo": peers.pygmo("ga", square, *shape, integers=half),
        },
    )
    yield (
        "dict",
        {
            "pso": run(square, dict(enumerate(mixed))),
            "pygmo": peers.pygmo("ga", named, *shape, integers=half),
        },
    )
    yield (
        "ask and tell",
        {
            **{method: asking(method, *shape) for method in ("de", "cmaes", "auto")},
            **{f"fcmaes {kind}": peers.fcmaes(kind, spheres, *shape) for kind in ("de", "cmaes")},
        },
    )


if __name__ == "__main__":
    for shape in SIZES:
        for form, runs in forms(*shape):
            show(f"{form} {'x'.join(map(str, shape))}", race(runs, 0.5), 1e6)
