"""The disk cache, seen from fresh processes."""

import os
import subprocess
import sys
from enum import IntEnum

import numba
import numpy as np
import pytest

import metaheur as mh
from metaheur.kernels.compiler import compile_function
from metaheur.kernels.linking import Linker

SCRIPT = """
import numpy as np
from numba.core import event

from helper import term
from metaheur.kernels import Formula

def formula(x, data, work):
    return term(x[0])

with event.install_recorder("numba:run_pass") as passes:
    print(Formula(formula, np.zeros(0))(np.ones((1, 1)))[0], "compiled" * bool(passes.buffer))
"""


def run(folder, factor, **env):
    (folder / "script.py").write_text(SCRIPT)
    (folder / "helper.py").write_text(f"FACTOR = {factor}\ndef term(x):\n    return FACTOR * x\n")
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | env
    return subprocess.check_output([sys.executable, "script.py"], cwd=folder, env=env).split()


def test_a_kernel_is_compiled_once_and_again_when_a_helper_changes(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert run(tmp_path, 2, **cache) == [b"2.0", b"compiled"]
    assert run(tmp_path, 2, **cache) == [b"2.0"]
    assert run(tmp_path, 3, **cache) == [b"3.0", b"compiled"]


def test_a_warm_start_does_not_load_the_compiler():
    script = """
import sys, metaheur as mh, benchmarks_funcs as bf
mh.minimize(bf.get("sphere"), method="pso"), mh.minimize(sum, [mh.Integer(1, 99)] * 2, "pso")
print("numba.np.linalg" in sys.modules)
"""
    answers = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)]
    assert answers[1].strip() == b"False"


def test_an_edit_to_a_ufunc_or_an_enum_changes_the_name_in_the_cache():
    def name(factor, member):
        ufunc, kind = numba.vectorize(lambda x: factor * x), IntEnum("Kind", {"A": member})
        return Linker(lambda linked: linked).link(lambda x: ufunc(x) + kind.A).__qualname__

    assert name(2, 1) == name(2, 1)
    assert len({name(2, 1), name(3, 1), name(2, 5)}) == 3


def test_a_global_that_is_named_like_an_attribute_is_not_followed():
    def link(**scope):
        filler = ", ".join(f"s.field{k}" for k in range(300))  # so that an index takes two bytes
        exec(f"def score(s): return {filler}, s.score, s.x, [FAR for _ in s.x]", scope)
        return Linker(lambda linked: linked).link(scope["score"]).__qualname__

    assert link(x=1, FAR=1) == link(x=2, FAR=1) != link(x=1, FAR=2)


def scale(x):
    x[0] *= 2


def test_damaged_files_are_compiled_again_and_types_never_share_one(tmp_path, monkeypatch):
    def start(dtype):
        compiled, x = compile_function.__wrapped__(scale), np.ones(1, dtype)
        compiled(x)
        assert x[0] == 2
        return "loaded" if compiled.stats.cache_hits else "compiled"

    def written():
        return [path for path in tmp_path.rglob("*") if path.is_file()]

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert [start("f8"), start("f8")] == ["compiled", "loaded"]
    for path in written():  # as if the next process had begun at the same time
        path.rename(path.with_name(path.name + ".first"))
    start("f4")
    for path in tmp_path.rglob("*.first"):
        path.replace(path.with_suffix(""))
    assert [start("f4"), start("f8")] == ["loaded", "loaded"]
    for size in 0, 500:
        for path in written():
            os.truncate(path, size)
        assert [start("f8"), start("f8")] == ["compiled", "loaded"]


def test_a_disabled_compiler_is_named(monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", 1)
    with pytest.raises(mh.UsageError, match="NUMBA_DISABLE_JIT"):
        compile_function(lambda x: x)


def test_it_works_with_nowhere_to_write_a_cache(tmp_path):
    # No folder can be made inside a file, whoever runs the tests.
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "script.py" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    for _ in range(2):
        assert run(tmp_path, 2, **nowhere) == [b"2.0", b"compiled"]
