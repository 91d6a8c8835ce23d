"""Accuracy of the model `auto` on real data, and what its search earns.

    METAHEUR_DATA=... OMP_NUM_THREADS=1 python tests/perf/auto_accuracy.py TASK [--search NAME]

One backtest a process, so that the peak memory is its own. `--develop` leaves the test span unread
and scores the end of the fitting span instead: use that to try a change. The rival needs Optuna.
The task `short` backtests the default model on windows of two to six weeks, outside the test spans.
"""

import argparse
import contextlib
import json
import resource
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
from replication import POLLUTANTS, read

import forecasting_plugins as fp
import metaheur as mh
from forecasting_plugins.forecasters.auto import Auto
from metaheur.result import HISTORY

# The data, the target, the horizons, and the share of the time or the steps that are tested.
TASKS = {name: ("PRSA", name, [1, 6, 12, 24], 0.3) for name in POLLUTANTS} | {
    "delhi": ("AshokVihar", "PM2.5", [1, 6, 12, 24], 0.2),
    "xian": ("Xi'an", "AQI", [1], 365),
}
SHOWN = ("Aotizhongxin", "Guanyuan")


@fp.register("auto-optuna")
class WithOptuna(Auto):
    """The same spaces, starts, folds and time, searched by TPE with successive halving."""

    def minimize(self, objective, space, *, split, max_evals, time_share, x0, fidelities, **_):
        import optuna

        def score(trial):
            params = {name: suggest(trial, name, kind) for name, kind in space.items()}
            if not fidelities:
                return objective(params)
            for folds in fidelities:
                trial.report(value := objective(params, folds), folds)
                if folds < fidelities[-1] and trial.should_prune():
                    raise optuna.TrialPruned
            return value

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(
            sampler=optuna.samplers.TPESampler(seed=self.settings.seed),
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1, reduction_factor=3),
        )
        mask = {f"inputs {i}": 0.6 if on else 0.1 for i, on in enumerate(x0["inputs"])}
        study.enqueue_trial({name: v for name, v in x0.items() if name != "inputs"} | mask)
        study.optimize(score, n_trials=max_evals, timeout=time_share * split.seconds_left())
        best = optuna.trial.FixedTrial(study.best_params)
        return SimpleNamespace(
            x={name: suggest(best, name, kind) for name, kind in space.items()},
            success=True,
            history=np.array([(len(study.trials), study.best_value)], HISTORY),
        )


def suggest(trial, name, kind):
    if isinstance(kind, mh.Mask):
        sizes = [trial.suggest_float(f"{name} {i}", 0, 1) for i in range(kind.size)]
        return np.array(sizes) > kind.threshold
    ask = trial.suggest_int if isinstance(kind, mh.Integer) else trial.suggest_float
    return ask(name, kind.low, kind.high, log=kind.log)


SEARCHES = {
    "surrogate": {},
    "none": {"max_evals": 1},
    "random": {"optimizer": "random"},
    "optuna": {"model": "auto-optuna"},
}


def first_tested(table, tested):
    times = np.unique(table["time"])
    return times[-tested if tested > 1 else int(len(times) * (1 - tested))]


def run(task, search, max_time, seed, develop):
    data, target, horizons, tested = TASKS[task]
    table = read(data)
    if develop:
        table = table[table["time"] < first_tested(table, tested)]
    keywords = {"target": target, "horizons": horizons, "max_time": max_time, "seed": seed}
    model = fp.Forecaster(**keywords | SEARCHES[search])
    wall, cpu = time.perf_counter(), time.process_time()
    result = fp.backtest(model, table, start=first_tested(table, tested))
    scores, state = result.station_scores, result.models[0].fitted.state
    if data == "PRSA":
        scores = scores[scores["station"].isin(SHOWN)]
    return {
        "task": task,
        "search": search,
        "max_time": max_time,
        "seed": seed,
        "develop": develop,
        "seconds": round(time.perf_counter() - wall),
        "cpu seconds": round(time.process_time() - cpu),
        "peak GB": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, 2),
        "evaluations": int(state["search"]["evaluations"][-1]),
        "validation": round(state["search"]["best"][-1], 4),
        "networks": [len(fits) for fits in state.get("final", {}).get("fits", [])[1:]],
        "chosen": state["chosen"],
        "scores": {
            f"{station} {name}": part[["rmse", "r2", "coverage"]].round(4).to_dict("list")
            for (station, name), part in scores.groupby(["station", "model"])
        },
    }


def short(seed, count=200):
    """Skill over persistence on one or three stations, in Beijing, in Delhi and on made-up data."""
    rng, skills = np.random.default_rng(seed), []
    beijing, delhi = (
        t[t["time"] < first_tested(t, 0.3)] for t in map(read, ["PRSA", "AshokVihar"])
    )
    for number in range(count):
        steps, stations = rng.choice([336, 504, 720, 1000]), rng.choice([1, 1, 3])
        table = [beijing, delhi, beijing, fp.synthetic_table(stations, steps, number)][number % 4]
        times, names = np.unique(table["time"]), rng.permutation(list(table["station"].unique()))
        window = times[rng.integers(len(times) - steps + 1) :][[0, steps - 1]]
        table = table[table["time"].between(*window) & table["station"].isin(names[:stations])]
        target = str(rng.choice(["PM2.5", "PM2.5", "NO2", "SO2"]))
        with contextlib.suppress(mh.UsageError):  # a window that is mostly a gap
            scores = fp.backtest(fp.Forecaster(target=target, horizons=[1, 6, 24]), table).scores
            skills.append(scores[scores["model"] == "auto"].set_index("horizon")["skill"])
    skills = pd.DataFrame(skills)
    print(f"{len(skills)} windows\n{skills.agg(['mean', 'min']).round(3)}")
    print("below -0.05:", (skills < -0.05).sum().tolist())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=[*TASKS, "short"])
    parser.add_argument("--search", choices=SEARCHES, default="surrogate")
    parser.add_argument("--max-time", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--develop", action="store_true")
    args = parser.parse_args()
    if args.task == "short":
        short(args.seed)
    else:
        print(json.dumps(run(**vars(args)), ensure_ascii=False))


if __name__ == "__main__":
    main()
