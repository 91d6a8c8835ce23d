import numpy as np
import pytest
import torch

from forecasting_plugins.features.windows import Windows
from forecasting_plugins.networks.recurrent import KINDS, Recipe, Recurrent, Sequences, outputs
from forecasting_plugins.networks.training import seeded
from tests.forecasting_plugins.tables import noise

SERIES = noise(700)
WINDOWS = Windows.over(SERIES[None, :, None], np.zeros(700, int), np.arange(700), 4)
EXAMPLES = Sequences(WINDOWS, np.roll(SERIES, 2)[:, None], np.ones((700, 1)))


@pytest.mark.parametrize("kind", ["bilstm", "bigru"])
def test_the_summary_holds_the_final_state_of_each_direction(kind):
    with seeded(0):
        network, windows = Recurrent(kind, 3, 1, 2, 5, 0, 0, False), torch.randn(7, 4, 3)
    steps, _ = network.layers(windows)
    expected = torch.cat([steps[:, -1, :5], steps[:, 0, 5:]], dim=1)
    torch.testing.assert_close(network.summary(windows), expected)


def test_attention_adds_a_weighted_mean_of_the_steps():
    with seeded(0):
        network = Recurrent("bilstm-attention", 3, 1, 1, 5, 0, 0, False)
        windows = torch.randn(7, 4, 3)
    steps, context = network.layers(windows)[0], network.summary(windows)[:, 10:]
    assert ((steps.amin(dim=1) < context) & (context < steps.amax(dim=1))).all()
    assert not torch.allclose(context, steps.mean(dim=1))


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_learns_to_recall_an_earlier_step(kind):
    recipe = Recipe(kind, units=8, dropout=0, input_dropout=0, learning_rate=0.05, loss="mse")
    trained, loss = recipe.train(EXAMPLES, EXAMPLES, seed=0)
    assert np.square(outputs(trained, WINDOWS) - EXAMPLES.y).mean() == pytest.approx(loss, 1e-3)
    assert loss < 0.1


def test_trains_whatever_the_user_has_set_in_torch():
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            trained, _ = Recipe(units=2, epochs=1).train(EXAMPLES, EXAMPLES, seed=0)
        assert outputs(trained, WINDOWS).any()
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
def test_a_network_trained_on_a_gpu_forecasts_on_the_cpu():
    trained, loss = Recipe(loss="mse").train(EXAMPLES, EXAMPLES, seed=0, device="cuda")
    assert np.square(outputs(trained, WINDOWS) - EXAMPLES.y).mean() == pytest.approx(loss, 1e-2)
