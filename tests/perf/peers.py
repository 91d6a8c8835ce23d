"""The peers, each by its fastest route. A function here returns a run that counts evaluations."""

import numpy as np


class PythonProblem:
    def __init__(self, fun, dim, integers=0):
        self.fun, self.dim, self.integers = fun, dim, integers

    def fitness(self, x):
        return [self.fun(x)]

    def get_bounds(self):
        return [-5.0] * self.dim, [5.0] * self.dim

    def get_nix(self):
        return self.integers


class ConstrainedProblem(PythonProblem):
    def __init__(self, fun, constraint, dim):
        super().__init__(fun, dim)
        self.constraint = constraint

    def fitness(self, x):
        return [self.fun(x), self.constraint(x)]

    def get_nic(self):
        return 1


class BatchProblem(PythonProblem):
    def batch_fitness(self, x):
        return self.fun(x.reshape(-1, self.dim))


def pygmo(method, objective, size, dim, generations, constraint=None, integers=0):
    """With its own C++ function, if `objective` is a name."""
    import pygmo as pg

    if constraint:  # a penalty, which is quicker than its methods that take constraints
        problem = pg.unconstrain(ConstrainedProblem(objective, constraint, dim), "kuri")
    elif callable(objective):
        problem = PythonProblem(objective, dim, integers)
    else:
        problem = getattr(pg, objective)(dim)
    kind = {"pso": pg.pso, "ga": pg.sga, "de": pg.de, "gwo": pg.gwo}[method]
    never_stop = {"ftol": 0, "xtol": 0} if method == "de" else {}

    def run():
        algorithm = pg.algorithm(kind(gen=generations - 1, seed=0, **never_stop))
        return algorithm.evolve(pg.population(problem, size, seed=0)).problem.get_fevals()

    return run


def pygmo_batches(objective, size, dim, generations):
    import pygmo as pg

    def run():
        method, batches = pg.pso_gen(generations - 1, seed=0), pg.bfe(pg.member_bfe())
        method.set_bfe(batches)
        first = pg.population(BatchProblem(objective, dim), size, b=batches, seed=0)
        return pg.algorithm(method).evolve(first).problem.get_fevals()

    return run


def fcmaes(method, objective, size, dim, generations):
    """Ask and tell, on its C++ classes."""
    from fcmaes import cmaescpp, decpp
    from scipy.optimize import Bounds

    def run():
        kind = decpp.DE_C if method == "de" else cmaescpp.ACMA_C
        solver = kind(dim, Bounds([-5.0] * dim, [5.0] * dim), popsize=size)
        for _ in range(generations):
            solver.tell(objective(solver.ask()))
        return size * generations

    return run


def evosax(size, dim, generations):
    """PSO on Rastrigin, the whole run as one compiled scan."""
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import PSO

    algorithm = PSO(population_size=size, solution=jnp.zeros(dim))
    params = algorithm.default_params

    def rastrigin(x):
        return jnp.sum(x * x + 10 - 10 * jnp.cos(2 * jnp.pi * x), axis=1)

    def step(state, key):
        x, state = algorithm.ask(key, state, params)
        x = jnp.clip(x, -5.12, 5.12)
        return algorithm.tell(key, x, rastrigin(x), state, params)[0], None

    @jax.jit
    def whole(key):
        x = jax.random.uniform(key, (size, dim), minval=-5.12, maxval=5.12)
        state = algorithm.init(key, x, rastrigin(x), params)
        return jax.lax.scan(step, state, jax.random.split(key, generations - 1))[0].best_fitness

    def run():
        whole(jax.random.key(0)).block_until_ready()
        return size * generations

    return run


def minionpy(algorithm, dim, evals):
    """With its own C++ Rastrigin (CEC 2014 F8) called once for each generation."""
    import minionpy

    function = minionpy.CEC2014Functions(8, dim)
    options = {"x_tol": -1.0, "f_tol": -1.0}
    box = [(-100.0, 100.0)] * dim
    settings = {"algo": algorithm, "maxevals": evals, "seed": 1, "options": options}
    return lambda: minionpy.Minimizer(function, box, **settings).optimize().nfev


def modcma(dim, evals):
    """BIPOP-CMA-ES on a numba Rastrigin."""
    import numba
    from modcma import c_maes

    @numba.njit
    def rastrigin(x):
        total = 0.0
        for value in x:
            total += value * value + 10 - 10 * np.cos(2 * np.pi * value)
        return total

    def run():
        c_maes.utils.set_seed(0)
        modules = c_maes.parameters.Modules()
        modules.restart_strategy = c_maes.options.RestartStrategy.BIPOP
        solver = c_maes.ModularCMAES(
            c_maes.parameters.Settings(dim, modules, budget=evals, sigma0=2)
        )
        solver.run(rastrigin)
        return solver.p.stats.evaluations

    return run
