"""Time checkpoints, beside a pickle of pygmo's state and Optuna's journal and SQLite storage.

python tests/perf/checkpoints.py [runs | states | trials]...
"""

import contextlib
import io
import pickle
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from workers import BOX, Burning, seconds

import benchmarks_funcs as bf
import metaheur as mh
from metaheur import files
from metaheur.checkpoint import Checkpoint
from metaheur.evaluation import Objective


def best(function, *args):
    """In milliseconds."""
    return 1e3 * min(seconds(function, *args) for _ in range(3))


def runs(folder):
    """What a checkpoint adds to a whole run."""
    cases = [
        ("compiled, 30 x 30", bf.get("rastrigin", 30, 1), None, 20_000_000, 30),
        ("compiled, 1,000 x 1,000", bf.get("rastrigin", 1000, 1), None, 1_000_000, 1000),
        ("Python function", lambda x: float(x @ x), BOX, 1_000_000, 30),
        ("50 ms objective", Burning(0.05), BOX, 30, 30),
    ]
    for k, (name, fun, space, evals, population) in enumerate(cases):
        settings = {"population": population, "threads": 1, "seed": 0, "progress": False}
        mh.minimize(fun, space, "pso", max_evals=2, checkpoint=folder / f"warm{k}", **settings)
        run = partial(mh.minimize, fun, space, "pso", max_evals=evals, **settings)
        rounds = [(seconds(run), seconds(run, checkpoint=folder / f"{k}-{n}")) for n in range(3)]
        plain, saved = np.min(rounds, axis=0)
        print(f"{name}: {plain:.2f} s, {saved / plain - 1:+.1%}")


def ours(path, dim, generations, **settings):
    """The times to save and to resume a swarm, and the file's size. Resuming saves once."""

    def resume():
        search = mh.create("pso", [(-5, 5)] * dim, seed=0, max_evals=10**9, **settings)
        checkpoint = Checkpoint(path, search, Objective(abs, None, False, False))
        with contextlib.redirect_stderr(io.StringIO()):
            checkpoint.resume()
        return checkpoint

    checkpoint, rng = resume(), np.random.default_rng(0)
    for _ in range(generations):
        checkpoint.search.tell(rng.random(len(checkpoint.search.ask())))
    save = best(checkpoint.save)
    return f"save {save:.1f} ms, resume {best(resume):.1f} ms, {path.stat().st_size:,} bytes"


def states(folder):
    """The pickle is written as safely as a checkpoint is: flushed to the disk, then renamed."""
    import pygmo as pg

    def theirs(path, size, dim):
        method = pg.algorithm(pg.pso(1, memory=True))
        state = method, method.evolve(pg.population(pg.rosenbrock(dim), size))
        save = best(lambda: files.write(path, pickle.dumps(state)))
        return f"save {save:.1f} ms, load {best(lambda: pickle.loads(path.read_bytes())):.1f} ms"

    for size, dim in (30, 10), (1000, 100), (10_000, 1000):
        print(f"{size:,} x {dim:,}: {ours(folder / str(size), dim, 2, population=size)}")
        print(f"  pygmo: {theirs(folder / 'pickle', size, dim)}")


def trials(folder):
    """A log of single evaluations in 10 dimensions. Optuna stores each as it ends."""
    import optuna
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for count in 200, 2000, 20_000:
        log = {"population": 1, "keep_trials": True}
        print(f"{count:,} trials: {ours(folder / f'log{count}', 10, count, **log)}")

    def study(storage):
        sampler = optuna.samplers.RandomSampler(0)
        return optuna.create_study(
            storage=storage(), sampler=sampler, study_name="timed", load_if_exists=True
        )

    def each(storage):
        began, opened = time.perf_counter(), study(storage)
        opened.optimize(lambda trial: sum(trial.suggest_float(x, -5, 5) for x in "abcdefghij"), 200)
        return (time.perf_counter() - began) / 200 * 1e3

    in_memory = each(lambda: None)
    for name, storage in {
        "journal": lambda: JournalStorage(JournalFileBackend(str(folder / "journal"))),
        "SQLite": lambda: f"sqlite:///{folder / 'study'}",
    }.items():
        save, load = each(storage) - in_memory, best(lambda s: study(s).trials, storage)
        print(f"Optuna's {name}, 200 trials: {save:.1f} ms for each, load {load:.1f} ms")


if __name__ == "__main__":
    for part in runs, states, trials:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {part.__name__}")
            with tempfile.TemporaryDirectory() as temporary:
                part(Path(temporary))
