import json
import pickle
import threading
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import metaheur as mh
from metaheur.checkpoint import restore, snapshot

BOX = [(-5, 5)] * 3


class Blind(mh.Optimizer):
    def propose(self):
        return self.rng.uniform(-5, 5, (self.population, self.dim))


class Pair(NamedTuple):
    left: int
    right: list


@dataclass
class Memory:
    rows: np.ndarray
    space: object


class Portfolio(mh.Optimizer):
    """Its members take turns, so their order changes."""

    def start(self):
        self.members = [Blind(replace(self.task, seed=self.task.seed + n)) for n in (1, 2, 3)]
        self.by_name = {"first": self.members[0]}

    def propose(self):
        self.members.append(self.members.pop(0))
        return (self.members[0].propose() + self.by_name["first"].propose()) / 2


def copied(search, fresh):
    state = snapshot(search)
    restore(fresh, state._replace(tree=json.loads(json.dumps(state.tree))))
    return fresh


def through(**attributes):
    search, fresh = (mh.create(Blind, BOX, seed=0) for _ in range(2))
    vars(search.optimizer).update(attributes)
    return copied(search, fresh).optimizer


leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.integers() | st.text(), inner)
    ),
    max_leaves=20,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(values)
def test_plain_values_come_back(value):
    assert repr(through(value=value).value) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        np.float32(0.1),
        np.bool_(True),
        np.array(3),
        np.empty((0, 4)),
        np.arange(12)[::-3],
        np.zeros(2, [("a", "i8"), ("b", "f4", 2)]),
        np.array(["ab", "c"]),
        deque([1, 2], maxlen=3),
        defaultdict(list, a=[1]),
        {3, 4},
        slice(1, None),
        Pair(1, [2]),
        OrderedDict({b"a": (1 / 7, -0.0), b"": ()}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_values_come_back(value):
    assert repr(through(value=value).value) == repr(value)


def test_sharing_and_layout_survive():
    table, items = np.asfortranarray(np.arange(6.0).reshape(2, 3)), []
    items.append(items)
    new = through(table=table, row=table[1], items=items, again=items)
    new.table[1, 2] = -1
    assert new.row.tolist() == [3, 4, -1]
    assert new.table.flags.f_contiguous
    assert new.again is new.items is new.items[0]
    assert table[1, 2] == 5


def test_a_generator_draws_and_spawns_on():
    rng = np.random.default_rng(5)
    rng.spawn(2), rng.integers(9, dtype=np.uint32)
    new = through(other=rng).other
    assert new.integers(2**30, dtype=np.uint32) == rng.integers(2**30, dtype=np.uint32)
    assert new.spawn(1)[0].random() == rng.spawn(1)[0].random()


def test_a_helper_object_is_made_again_and_refers_to_the_new_space():
    search, fresh = (mh.create(Blind, BOX, seed=0) for _ in range(2))
    search.optimizer.memory = Memory(np.ones(2), search.optimizer.space)
    new = copied(search, fresh).optimizer
    assert new.memory.rows.tolist() == [1, 1]
    assert new.memory.space is new.space


@pytest.mark.parametrize("value", [threading.Lock(), len, np.array([None]), threading.Thread()])
def test_what_cannot_be_stored_is_named(value):
    with pytest.raises(mh.UsageError, match=r"cannot store optimizer\.odd, which holds a"):
        through(odd={"deep": [value]})


def test_a_snapshot_cannot_name_any_class_it_likes():
    search = mh.create(Blind, BOX, seed=0)
    with pytest.raises(mh.UsageError, match="Popen"):
        restore(search, snapshot(search)._replace(tree=["helper", "Popen", {}]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"space": [(-5, 6)] * 3}, "another space"),
        ({"space": dict.fromkeys("abc", mh.Real(-5, 5))}, "another space"),
        ({"seed": 1}, "seed=0, not 1"),
        ({"max_evals": 99}, "max_evals=60, not 99"),
        ({"maximize": True}, "maximize=False"),
    ],
)
def test_another_search_is_refused_and_left_as_it_was(change, cause):
    run = {"method": "pso", "space": BOX, "seed": 0, "max_evals": 60}
    search, other = mh.create(**run), mh.create(**run | change)
    search.tell(search.ask()[:, 0])
    with pytest.raises(mh.UsageError, match=cause):
        restore(other, snapshot(search))
    assert other.result.nfev == 0


@pytest.mark.parametrize("begin", [lambda s: s.done, lambda s: s.tell(s.ask()[:, 0])])
def test_a_search_that_has_begun_is_refused(begin):
    search = mh.create("pso", [mh.Integer(0, 999)], seed=0)
    saved = snapshot(search)
    begin(search)
    with pytest.raises(mh.UsageError, match="has begun"):
        restore(search, saved)


def test_a_long_log_of_trials_is_a_few_arrays():
    run = {"method": "random", "space": BOX, "seed": 0, "population": 1, "keep_trials": True}
    search = mh.create(**run)
    for score in range(300):
        search.ask(), search.tell([score])
    assert json.dumps(snapshot(search).tree).count('"array"') < 50
    assert repr(copied(search, mh.create(**run)).result.trials) == repr(search.result.trials)


def test_fields_are_matched_by_name():
    search, fresh = (mh.create("pso", BOX, seed=0) for _ in range(2))
    state = snapshot(search)
    fields = state.tree[3]["optimizer"][2]
    del fields["inertia"]  # as if a later version had added it
    fields["social"] = 0.5
    restore(fresh, state)
    assert (fresh.optimizer.s.inertia, fresh.optimizer.s.social) == (0.7298, 0.5)

    fields["velocity"] = 1.0
    with pytest.raises(mh.UsageError, match="velocity"):
        restore(mh.create("pso", BOX, seed=0), state)


@pytest.mark.parametrize("method", ["pso", Portfolio])
def test_a_run_moved_to_a_new_search_after_every_few_scores_is_the_same(method):
    def run(move):
        def create():
            space = {"a": mh.Integer(0, 40), "b": mh.Integer(0, 40)}
            return mh.create(method, space, max_evals=90, population=9, seed=1, fidelities=[1, 2])

        search = create()
        while not search.done:
            scores = [abs(p["a"] - 7) + p["b"] / search.fidelity for p in search.ask()[:4]]
            search.record(search.waiting[:4], scores, None)
            search = copied(search, create()) if move else search
        return search.result

    moved, unbroken = run(True), run(False)
    assert moved.trials == unbroken.trials
    assert moved.history.tobytes() == unbroken.history.tobytes()


def test_scores_can_be_told_after_a_restore_between_ask_and_tell():
    first, second = (mh.create("pso", [(0, 1)], seed=0) for _ in range(2))
    scores = first.ask()[:, 0]
    restore(second, pickle.loads(pickle.dumps(snapshot(first))))
    second.tell(scores)
    assert second.result.fun == scores.min()
