import numpy as np
import pytest
import torch

from capable_ros.networks.build import make_predictor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.settings import Config
from capable_ros.training.replay import LATENT, OUTPUT, REWARD, ROW_SIZE, Replay
from capable_ros.training.sac import Sac
from capable_ros.training.settings import SacSettings


def make_sac(encoder=False, **changes):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    sac = {"critic_warm_up": 0, "actor_every": 1, **changes}
    config = Config({"sac": sac, "network": {"width": 32}})
    network = config.get(NetworkSettings)
    predictor = make_predictor("paper", network) if encoder else None
    return Sac(config.get(SacSettings), network, predictor)


@pytest.fixture
def batch(tmp_path):
    replay = Replay(tmp_path / "rows", 30)
    replay.add("a", np.random.default_rng(0).normal(size=(30, ROW_SIZE)))
    return replay.batch(np.arange(18, 24), 3, 0.9, windows=True)


def encoder_gradient(batch, number=0, **changes):
    """What one update leaves on the encoder."""
    sac = make_sac(encoder=True, **changes)
    torch.nn.init.normal_(sac.actor.trunk.output.weight)  # at zero it would pass on no gradient
    figures = sac.update(batch, number)
    assert ("entropy" in figures) == (number >= sac.settings.critic_warm_up)
    return torch.cat([weight.grad.ravel() for weight in sac.predictor.encoder.parameters()])


def test_the_actors_loss_gives_the_encoder_no_gradient(batch):
    without_actor = encoder_gradient(batch, critic_warm_up=1)
    assert torch.equal(encoder_gradient(batch), without_actor)


def test_the_encoder_gets_the_prediction_loss_and_a_twentieth_of_the_critics(batch):
    critics = encoder_gradient(batch, prediction_weight=0, critic_share=1)
    prediction = encoder_gradient(batch, critic_share=0)
    assert critics.norm() > 0.01 and prediction.norm() > 0.01
    alone = encoder_gradient(batch, prediction_weight=0)
    torch.testing.assert_close(alone, 0.05 * critics, atol=1e-7, rtol=1e-3)
    torch.testing.assert_close(encoder_gradient(batch), prediction + 0.05 * critics)


def test_it_finds_a_known_optimum_that_pays_late_and_depends_on_the_latent(tmp_path):
    """The first step's output is best at ±0.5, by the latent's sign; the fifth step pays for it."""
    random, replay = np.random.default_rng(0), Replay(tmp_path / "rows", 5000)
    for _ in range(1000):
        rows, sign = np.zeros((5, ROW_SIZE)), random.choice([-1, 1])
        rows[:, OUTPUT], rows[:, LATENT.start] = random.uniform(-1, 1, (5, 6)), 3 * sign
        miss = rows[0, OUTPUT.start] - 0.5 * sign
        rows[0, 0], rows[1:, 1], rows[-1, REWARD] = 3, 3 * miss**2, 1 - 2 * miss**2
        replay.add("a", rows)
    sac = make_sac(learning_rate=0.005, target_rate=0.1, temperature=0.05, critic_warm_up=450)
    for number in range(700):
        # The first step bootstraps from the fourth. The others would only slow the test.
        indices = 5 * random.integers(1000, size=96) + 3 * (random.random(96) < 0.25)
        sac.update(replay.batch(indices, 3, 0.95, windows=False), number)
    starts = replay.steps(np.arange(0, 100, 5), windows=False)
    best = torch.zeros(20, 6)
    best[:, 0] = 0.5 * starts.latent[:, 0].sign()
    found = sac.actor(starts.observation, starts.latent).detach()
    np.testing.assert_allclose(found[:, 0], best[:, 0], atol=0.15)
    value = sac.critics[0](starts.observation, starts.latent, best).detach()
    np.testing.assert_allclose(value, 0.95**4, atol=0.2)
