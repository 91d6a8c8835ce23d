"""What a comparison returns: its runs as arrays, and the tables made from them."""

import itertools
from collections import Counter
from functools import cached_property

import numpy as np

from metaheur.comparison import audit, statistics
from metaheur.comparison.plan import NO_INSTANCE, Plan
from metaheur.comparison.records import Records
from metaheur.comparison.table import Table
from metaheur.spaces import make_space

TARGETS = np.logspace(2, -8, 51)  # errors to reach, as in COCO (Hansen et al. 2021)


class Comparison:
    """See `metaheur.compare`. Printing one shows its main tables.

    Attributes:
        methods, problems: Their labels.
        known: Whether each problem's optimum is known. Where not, an error is the score itself.
        errors: Shape (problems, methods, runs). Infinite for a run with no feasible, finite score.
        curves: The error so far, with a further axis for the counts in `evaluations`.
    """

    def __init__(self, plan: Plan, records: Records, tolerance: float) -> None:
        self._blocks, self._main, self.tolerance = records.blocks, records.blocks["main"], tolerance
        main = plan.blocks["main"]
        self.methods, self.problems = list(plan.methods), list(main.problems)
        self.max_evals, self.evaluations, self.seed = main.max_evals, main.grid, plan.seed
        built = (problem.build(0) for problem in main.problems.values())
        facts = [(make_space(s, np.dtype(float)).dim, best is not None) for _, s, best in built]
        self.dims, self.known = [dim for dim, _ in facts], np.array([known for _, known in facts])
        self.errors, self.curves = self._main["error"].copy(), self._main["curve"]
        self._settled = statistics.settle(self.errors, tolerance * self.known[:, None, None])

    @cached_property
    def runs(self) -> Table:
        """A row for each run, with what it takes to repeat it."""
        columns = "problem dim method instance seed score error evaluations seconds"
        table = Table(columns.split())
        fields = self._main[["instance", "score", "error", "nfev", "seconds"]]
        for p, m in np.ndindex(fields.shape[:2]):
            setup = self.problems[p], self.dims[p], self.methods[m]
            for seed, (instance, score, error, *cost) in enumerate(
                fields[p, m].tolist(), self.seed
            ):
                instance = None if instance == NO_INSTANCE else instance
                table.add(*setup, instance, seed, score, error if self.known[p] else None, *cost)
        return table

    @cached_property
    def table(self) -> Table:
        """A row for each problem and method. docs/comparing.md explains the columns."""
        errors = self.errors
        with np.errstate(invalid="ignore", over="ignore"):
            std = errors.std(axis=2, ddof=1 if errors.shape[2] > 1 else 0)
            mean = errors.mean(axis=2)
        if_known = np.where(self.known, 1.0, np.nan)[:, None]
        columns = {
            "median": statistics.quantile(errors, 0.5),
            "mean": mean,
            "std": std if errors.shape[2] > 1 else std * np.nan,
            "q1": statistics.quantile(errors, 0.25),
            "q3": statistics.quantile(errors, 0.75),
            "best": errors.min(axis=2),
            "worst": errors.max(axis=2),
            "success": (errors <= self.tolerance).mean(axis=2) * if_known,
            "targets": reached(errors).mean(axis=2) * if_known,
            "failed": np.isinf(errors).sum(axis=2),
            "seconds": np.median(self._main["seconds"], axis=2),
        }
        decided = [row for row in self.wilcoxon if row["better"]]
        wins = Counter((row["problem"], row["better"]) for row in decided)
        played = Counter((row["problem"], row[side]) for row in decided for side in ("a", "b"))
        table = Table(["problem", "dim", "method", "measure", *columns, "wins", "losses"])
        for p, m in np.ndindex(errors.shape[:2]):
            key = problem, method = self.problems[p], self.methods[m]
            about = problem, self.dims[p], method, "error" if self.known[p] else "score"
            values = [column[p, m] for column in columns.values()]
            table.add(*about, *values, wins[key], played[key] - wins[key])
        return table

    @cached_property
    def wilcoxon(self) -> Table:
        """Every pair of methods on each problem, with Holm's correction within the problem."""
        table = Table(["problem", "a", "b", "p", "p_holm", "better"])
        pairs = list(itertools.combinations(range(len(self.methods)), 2))
        for problem, errors in zip(self.problems, self._settled, strict=True):
            tests = [statistics.wilcoxon(errors[a], errors[b]) for a, b in pairs]
            adjusted = statistics.holm([p for p, _ in tests])
            for (a, b), (p, sign), p_holm in zip(pairs, tests, adjusted, strict=True):
                better = self.methods[a if sign < 0 else b] if p_holm < statistics.ALPHA else None
                table.add(problem, self.methods[a], self.methods[b], p, p_holm, better)
        return table

    @cached_property
    def friedman(self) -> statistics.Friedman | None:
        """On the medians. None with fewer than three methods or two problems."""
        return statistics.friedman(statistics.quantile(self._settled, 0.5))

    @cached_property
    def ranking(self) -> Table:
        """The methods over all problems, the best mean rank first."""
        ranks = statistics.mean_ranks(statistics.quantile(self._settled, 0.5))
        table = Table(["method", "mean_rank", "wins", "losses", "success", "targets"])
        for m in np.argsort(ranks, kind="stable"):
            rows = self.table.rows[m :: len(self.methods)]
            counts = [sum(row[column] for row in rows) for column in ("wins", "losses")]
            known = self.errors[self.known, m]
            shares = [known <= self.tolerance, reached(known)]
            means = [share.mean() if known.size else None for share in shares]
            table.add(self.methods[m], ranks[m], *counts, *means)
        return table

    @cached_property
    def audit(self) -> Table | None:
        """The centre-bias audit, unless it was turned off."""
        if "centred" not in self._blocks:
            return None
        centred, shifted = self._blocks["centred"]["error"], self._blocks["shifted"]["error"]
        return audit.judge(self.methods, centred, shifted)

    @property
    def protocol(self) -> str:
        """How the runs were made, in a few sentences."""
        runs = self.errors.shape[2]
        forms: dict[str, list[str]] = {}
        ends = self._main["instance"][:, 0, [0, -1]]
        for problem, (first, last) in zip(self.problems, ends, strict=True):
            form = f"shifted, instance{f's {first} to' if first != last else ''} {last}"
            form = {NO_INSTANCE: "as given", 0: "textbook form, not shifted"}.get(first, form)
            forms.setdefault(form, []).append(problem)
        listed = [
            form if len(forms) == 1 else f"{form} ({', '.join(names)})"
            for form, names in forms.items()
        ]
        return (
            f"Runs of each method on each problem: {runs}, of {self.max_evals:,} evaluations, with "
            f"seeds {self.seed} to {self.seed + runs - 1}. Problems: {'; '.join(listed)}. "
            f"A success is an error of at most {self.tolerance:g}."
        )

    @property
    def brief(self) -> Table:
        """The columns of `table` that fit on a page."""
        measure = [] if self.known.all() else ["measure"]
        failed = ["failed"] if np.isinf(self.errors).any() else []
        numbers = "median", "mean", "std", "success", *failed, "wins", "losses"
        return self.table.select("problem", "method", *measure, *numbers)

    def __repr__(self) -> str:
        parts = [self.protocol, self.brief, self.ranking]
        if self.friedman:
            parts.append(f"Friedman test: p = {self.friedman.p:.3g}")
        if self.audit:
            parts.append(f"Centre bias\n{self.audit}")
        return "\n\n".join(map(str, parts))


def reached(errors: np.ndarray) -> np.ndarray:
    """The share of the targets that each error meets."""
    return np.searchsorted(-TARGETS, -errors, "right") / len(TARGETS)
