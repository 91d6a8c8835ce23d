"""On a machine with a GPU: time PSO beside CuPy, JAX and torch, then run the `gpu` tests.

    python tests/perf/gpu.py

It works from a checkout that is not installed, and ends within 8 minutes. Each part has a process
of its own, so that none holds another's memory and a failure loses only its own lines.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

import numpy as np  # noqa: E402

import benchmarks_funcs as bf  # noqa: E402
import metaheur as mh  # noqa: E402

POPULATION, DIM = 100_000, 1000
DTYPES = ("float64", "float32")
STEPS, REPEATS = 10, 5  # generations in a timing, and timings after the one that warms up
PASSES = 5  # the least that PSO moves: it reads position, velocity and own best, and writes two
SMALL_DIM, SMALL_POPULATIONS = 100, (10, 30, 100, 300, 1000, 3000, 10_000, 30_000)
PART_SECONDS, PARTS_SECONDS, ALL_SECONDS = 120, 240, 470  # the tests get what the parts leave
CORES = min(len(os.sched_getaffinity(0)), 16)  # a container may see all the cores of its host


def seconds_each(run):
    """The median for one step. `run(steps)` returns when the device has finished them."""
    times = []
    for _ in range(1 + REPEATS):
        began = time.perf_counter()
        run(STEPS)
        times.append((time.perf_counter() - began) / STEPS)
    return statistics.median(times[1:])


def copy(dtype):
    import cupy

    source = cupy.arange(POPULATION * DIM, dtype=dtype)
    target = cupy.empty_like(source)

    def run(steps):
        for _ in range(steps):
            target.data.copy_from_device_async(source.data, source.nbytes)
        cupy.cuda.Device().synchronize()

    return seconds_each(run), math.nan


def metaheur(dtype):
    problem = bf.get("rastrigin", DIM, instance=1)
    search = mh.create("pso", problem, population=POPULATION, seed=0, dtype=dtype, device="cuda")
    search.optimizer.attach(problem.formula, True)
    return seconds_each(search.advance), search.result.fun


def pso_step(xp, shift, x, v, own, own_score, r1, r2):
    """Our PSO with its defaults, on the shifted Rastrigin function, for any array library."""
    edge, most = 5.12, 0.2 * 10.24
    best = own[xp.argmin(own_score)[None]]
    v = xp.clip(0.7298 * v + 1.49618 * (r1 * (own - x) + r2 * (best - x)), -most, most)
    moved = x + v
    v, x = xp.where(xp.abs(moved) <= edge, v, 0), xp.clip(moved, -edge, edge)
    z = x - shift
    score = (z * z + 10 - 10 * xp.cos(2 * math.pi * z)).sum(1)
    wins = score < own_score
    return x, v, xp.where(wins[:, None], x, own), xp.where(wins, score, own_score)


def time_rival(step, to_device, dtype):
    """`step(shift, x, v, own, own_score)` returns all of those but `shift`."""
    x = np.random.default_rng(0).random((POPULATION, DIM), dtype) * 10.24 - 5.12
    shift = to_device(bf.get("rastrigin", DIM, instance=1).optimum_x.astype(dtype))
    state = [to_device(a) for a in (x, 0 * x, x.copy(), np.full(POPULATION, np.inf, dtype))]

    def run(steps):
        for _ in range(steps):
            state[:] = step(shift, *state)
        float(state[3].min())

    return seconds_each(run), float(state[3].min())


def plain_cupy(dtype):
    import cupy

    def step(shift, x, *rest):
        r1, r2 = cupy.random.random((2, *x.shape), dtype)
        return pso_step(cupy, shift, x, *rest, r1, r2)

    return time_rival(step, cupy.asarray, dtype)


def jax_jit(dtype):
    import jax

    jax.config.update("jax_enable_x64", True)
    gpu = jax.devices("gpu")[0]
    counter = iter(range(10**9))

    def traced(count, shift, x, *rest):
        keys = jax.random.split(jax.random.fold_in(jax.random.key(0), count))
        r1, r2 = (jax.random.uniform(key, x.shape, dtype) for key in keys)
        return pso_step(jax.numpy, shift, x, *rest, r1, r2)

    step = jax.jit(traced, donate_argnums=(2, 3, 4, 5))
    return time_rival(lambda *a: step(next(counter), *a), lambda a: jax.device_put(a, gpu), dtype)


def torch_compile(dtype):
    import torch

    @torch.compile(dynamic=False)
    def step(shift, x, *rest):
        return pso_step(torch, shift, x, *rest, torch.rand_like(x), torch.rand_like(x))

    return time_rival(step, lambda a: torch.from_numpy(a).to("cuda"), dtype)


def crossover(dtype):
    """The population from which a whole `minimize` of 200 generations is quicker on the GPU."""
    problem = bf.get("rastrigin", SMALL_DIM, instance=1)

    def seconds(population, **where):
        settings = {"population": population, "max_evals": 200 * population, "dtype": dtype}
        times = []
        for _ in range(2):
            began = time.perf_counter()
            mh.minimize(problem, method="pso", progress=False, **settings, **where)
            times.append(time.perf_counter() - began)
        return min(times)

    least = None
    for population in reversed(SMALL_POPULATIONS):
        cpu = min(seconds(population, threads=count) for count in (1, CORES))
        if seconds(population, device="cuda") > cpu:
            break
        least = population
    return least


PARTS = {
    part.__name__: part for part in (copy, metaheur, crossover, plain_cupy, jax_jit, torch_compile)
}


def run_python(arguments, seconds):
    """The exit status, or None at the time limit, and the lines of standard output."""
    command = [sys.executable, *arguments]
    try:
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, timeout=max(seconds, 0.1))
    except subprocess.TimeoutExpired as late:
        return None, (late.stdout or b"").decode().splitlines()
    return done.returncode, done.stdout.decode().splitlines()


def run_tests(seconds):
    folder = "tests/metaheur/cuda"  # the conftest.py above it needs hypothesis
    arguments = ["-m", "pytest", "-q", "--tb=short", "-m", "gpu", f"--confcutdir={folder}", folder]
    status, lines = run_python(arguments + ["-n", "4"] * bool(find_spec("xdist")), seconds)
    if status != 0:
        print("\n".join(lines[-80:]))
    return status == 0, "stopped at the time limit" if status is None else "".join(lines[-1:])


def show(results, dtype):
    missing = math.nan, math.nan
    ours, copying = (results[name].get(dtype, missing)[0] for name in ("metaheur", "copy"))
    print(f"\n{dtype:14}{'ms':>9}{'best score':>12}{'ratio':>8}{'target':>8}")
    for name, target in ("metaheur", ""), ("plain_cupy", 3), ("jax_jit", 2), ("torch_compile", 2):
        seconds, best = results[name].get(dtype, missing)
        print(f"{name:14}{1e3 * seconds:9.2f}{best:12.0f}{seconds / ours:8.2f}{target:>8}")
    size = POPULATION * DIM * np.dtype(dtype).itemsize
    speed, ceiling = PASSES * size / ours / 1e9, 2 * size / copying / 1e9
    label = f"{speed:.0f} GB/s of a copy's {ceiling:.0f}"
    print(f"{label:35}{speed / ceiling:8.2f}{0.5:>8}")
    if dtype in results["crossover"]:
        least = results["crossover"][dtype]
        since = f"from a population of {least:,}" if least else "at no size that was tried"
        print(f"in {SMALL_DIM} dimensions, the GPU is ahead of {CORES} CPU cores {since}")


def main():
    began = time.monotonic()
    try:
        from metaheur.kernels.cuda.device import cupy, current

        name = cupy.cuda.runtime.getDeviceProperties(current().id)["name"].decode()
    except mh.UsageError as error:
        return str(error)
    results = {}
    for part in PARTS:
        left = began + PARTS_SECONDS - time.monotonic()
        _, lines = run_python([__file__, part], min(PART_SECONDS, left))
        results[part] = dict(json.loads(line) for line in lines if line.startswith('["float'))
    passed, summary = run_tests(began + ALL_SECONDS - time.monotonic())

    print(f"\n{name}, CuPy {cupy.__version__}\ntests: {summary}")
    print(f"A generation of PSO on shifted Rastrigin, {POPULATION:,} x {DIM:,} (nan: it failed)")
    for dtype in DTYPES:
        show(results, dtype)
    return 0 if passed and all(len(found) == len(DTYPES) for found in results.values()) else 1


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(main())
    for dtype in DTYPES:
        print(json.dumps([dtype, PARTS[sys.argv[1]](dtype)]), flush=True)
