import copy
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn

from forecasting_plugins.networks.epochs import best_epoch
from forecasting_plugins.networks.training import Examples, memory_guard, predict, seeded, train
from metaheur.errors import UsageError

with seeded(0):
    X = torch.randn(600, 2)
Y = torch.stack([X[:, 0].abs(), X.sum(1)], 1)
TRAINING, VALIDATION = Examples(X[:400], Y[:400]), Examples(X[400:], Y[400:])


def network(dropout=0.0):
    with seeded(0):
        return nn.Sequential(nn.Linear(2, 16), nn.ReLU(), nn.Dropout(dropout), nn.Linear(16, 2))


def test_epochs_halve_the_rate_stop_early_and_keep_the_best():
    losses, factors = [5, 4, 6, 6, 3, 7, float("nan"), 7, 7, 1], []

    def epoch(factor):
        factors.append(factor)
        return len(factors)

    best, seen = best_epoch(0, epoch, losses.__getitem__, epochs=20, patience=4, reduce_after=2)
    assert (best, len(seen)) == (4, 9)
    assert factors == [1, 1, 1, 0.5, 0.5, 0.5, 0.25, 0.25]


@pytest.mark.parametrize("schedule", ["plateau", "cosine"])
def test_learns_from_targets_with_gaps_and_ends_at_its_best(schedule):
    gappy, net = Y[:400].clone(), network()
    gappy[::2, 0] = torch.nan
    settings = {"epochs": 15, "learning_rate": 0.03, "schedule": schedule, "loss": "mse"}
    losses = train(net, Examples(X[:400], gappy), VALIDATION, **settings)
    error = (predict(net, X[400:], 200, 64) - Y[400:]).square().mean()
    assert error == pytest.approx(min(losses)) and error < 0.02


def test_a_step_is_that_of_a_plain_torch_loop():
    net = network()
    plain = copy.deepcopy(net)
    optimizer = torch.optim.AdamW(plain.parameters(), 0.01, weight_decay=0.1)
    for _ in range(3):
        optimizer.zero_grad()
        nn.functional.huber_loss(plain(X[:400]), Y[:400]).backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 0.1)
        optimizer.step()
    settings = {"learning_rate": 0.01, "decay": 0.1, "clip": 0.1, "loss": "huber"}
    train(net, TRAINING, TRAINING, epochs=3, batch_size=400, least_steps=1, **settings)
    torch.testing.assert_close(net.state_dict(), plain.state_dict())


def test_a_row_of_no_weight_teaches_nothing():
    weights, spoilt = (torch.arange(400) % 2.0)[:, None], Y[:400].clone()
    spoilt[::2] = 100
    runs = [
        train(network(), Examples(X, y, weights), VALIDATION, epochs=2) for y in (Y[:400], spoilt)
    ]
    assert runs[0] == runs[1]


def test_the_seed_fixes_a_run_and_leaves_the_global_stream_alone():
    before = torch.get_rng_state()
    runs = [train(network(0.3), TRAINING, VALIDATION, epochs=2, seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert torch.equal(before, torch.get_rng_state())


def test_threads_do_not_share_their_random_numbers():
    def run(seed):
        return train(network(0.3), TRAINING, VALIDATION, epochs=4, seed=seed)

    before = torch.get_rng_state()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, range(3))) == list(map(run, range(3)))
    assert torch.equal(before, torch.get_rng_state())


def test_a_lack_of_memory_is_named_and_other_errors_are_not():
    with pytest.raises(UsageError, match="does not fit in memory"), memory_guard():
        torch.empty(2**58)
    with pytest.raises(RuntimeError, match="shapes"), memory_guard():
        X @ X


def test_a_deadline_cuts_the_epoch_short():
    asked = []

    class Counted:
        def __getitem__(self, rows):
            asked.append(rows)
            return (X[rows],)

    assert len(train(network(), Examples(Counted(), Y), VALIDATION, deadline=0)) == 2
    assert len(asked) == 1


def test_time_is_left_for_the_rows_to_spare():
    limit = {"deadline": time.monotonic() + 1000, "epochs": 3}
    assert len(train(network(), TRAINING, VALIDATION, **limit)) == 4
    assert len(train(network(), TRAINING, VALIDATION, spare_rows=10**15, **limit)) == 2
