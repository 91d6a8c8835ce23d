"""Time comparisons, each from a fresh process.

python tests/perf/compare.py [report | peer | large]...
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time

TARGET_SECONDS = 15
SIX = "--methods pso,awpso,ga,ao,aoa,aoaoa"
TEN = (
    "--problems sphere,rastrigin,ackley,griewank,rosenbrock,levy,schwefel_1_2,schwefel_2_22,"
    "schwefel_2_26,zakharov"
)
IN_PYGMO = "--methods pso,ga,de --problems rastrigin,ackley,griewank,rosenbrock --population 30"


def measure(*arguments):
    """The seconds of a process, and a line with its peak memory too."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = time.perf_counter() - began
    return seconds, f"{seconds:.1f} s, {usage.ru_maxrss // 1024} MiB"


def compare(line):
    return measure(*f"-m metaheur compare --dim 30 {line}".split())


def report(folder):
    """6 methods, 10 functions and 30 runs, with the audit and the report."""
    (seconds, whole), (_, stored) = (compare(f"{SIX} {TEN} --out {folder}") for _ in range(2))
    print(f"{whole} (target {TARGET_SECONDS} s); {stored} with every run stored")
    assert seconds < TARGET_SECONDS


def pygmo_loop(runs):
    """The same runs and tests, by hand."""
    import numpy as np
    import pygmo as pg
    from scipy import stats

    methods = pg.pso, pg.sga, lambda gen, seed: pg.de(gen, ftol=0, xtol=0, seed=seed)
    medians = []
    for problem in pg.rastrigin, pg.ackley, pg.griewank, pg.rosenbrock:
        errors = np.empty((len(methods), runs))
        for m, seed in np.ndindex(errors.shape):
            start = pg.population(problem(30), 30, seed=seed)
            errors[m, seed] = pg.algorithm(methods[m](499, seed=seed)).evolve(start).champion_f[0]
        print([stats.wilcoxon(a, b).pvalue for a, b in itertools.combinations(errors, 2)])
        medians.append(np.median(errors, axis=1))
    print(stats.friedmanchisquare(*np.transpose(medians)))


def peer(folder):
    """3 methods on 4 functions that pygmo has in C++, in one process and without a report."""
    for runs in 10, 30, 100:
        ours = compare(f"{IN_PYGMO} --runs {runs} --no-audit --workers 1")[0]
        theirs = measure(__file__, str(runs))[0]
        print(f"{runs} runs: {ours:.1f} s, pygmo {theirs:.1f} s, {theirs / ours:.1f}x (target 2x)")


def large(folder):
    """Ten times the runs of `report`."""
    print(compare(f"{SIX} {TEN} --runs 300 --out {folder}")[1])


if __name__ == "__main__":
    if "".join(sys.argv[1:]).isdigit():
        sys.exit(pygmo_loop(int(sys.argv[1])))
    compare(f"{SIX},de {TEN} --runs 1 --workers 1")  # fills the cache of compiled code
    for part in report, peer, large:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"## {part.__name__}", flush=True)
            with tempfile.TemporaryDirectory() as temporary:
                part(temporary)
