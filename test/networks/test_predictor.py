import numpy as np
import pytest
import torch
from torch import nn

from capable_ros.networks import features as f
from capable_ros.networks.build import make_predictor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.settings import Config

ORDER = [3, 0, 6, 1, 5, 2, 4]


def fitted(method="paper", **switches):
    """A predictor, with a past and a present whose joints all have different statistics."""
    torch.manual_seed(0)
    settings = Config({"network": switches}).get(NetworkSettings)
    rows = torch.randn(4, 17, f.STEP_SIZE) + torch.randn(f.STEP_SIZE)
    predictor = make_predictor(method, settings)
    predictor.fit(rows.flatten(0, 1))
    return predictor, rows[:, :16], rows[:, 16]


def permuted(rows):
    rows = rows.clone()
    for field in (f.Q, f.DQ, f.JOINT_STEP, f.COLUMNS):
        rows[..., field] = rows[..., field[ORDER]]
    return rows


def test_permuting_the_joints_leaves_z_unchanged():
    predictor, past, now = fitted()
    joints, latent = predictor.encode(past, now)
    other_joints, other_latent = predictor.encode(permuted(past), permuted(now))
    assert latent.shape == (4, 64) and joints.shape == (4, 7, 32 + 14)
    torch.testing.assert_close(other_latent, latent, atol=1e-5, rtol=0)
    torch.testing.assert_close(other_joints, joints[:, ORDER])


@pytest.mark.parametrize("variant", [{"method": "global_history"}, {"shared": False}])
def test_the_unshared_encoders_tell_joints_apart(variant):
    predictor, past, now = fitted(**variant)
    latent = predictor.encode(past, now)[1]
    assert (predictor.encode(permuted(past), permuted(now))[1] - latent).abs().max() > 0.01


@pytest.mark.parametrize("method", ["paper", "global_history"])
def test_z_cannot_see_the_step_that_it_predicts(method):
    predictor, past, now = fitted(method)
    blind = now[:, : f.PRESENT_SIZE]
    assert torch.equal(predictor.encode(past, blind)[1], predictor.encode(past, now)[1])


@pytest.mark.parametrize("kept", [True, False])
def test_the_input_ablations_remove_their_input(kept):
    predictor, past, now = fitted(history=kept)
    latent = predictor.encode(past, now)[1]
    assert torch.equal(predictor.encode(past + 1, now)[1], latent) != kept

    predictor, past, now = fitted(jacobian_query=kept)
    latent, moved = predictor.encode(past, now)[1], now.clone()
    moved[:, f.JACOBIAN] += 1
    assert torch.equal(predictor.encode(past, moved)[1], latent) != kept


def test_the_loss_is_three_huber_terms():
    predictor, past, now = fitted()
    for decoder in (predictor.joint_decoder, predictor.tool_decoder):
        nn.init.zeros_(decoder[-1].weight)
        nn.init.constant_(decoder[-1].bias, 0.5)
    loss = predictor.loss(*predictor.encode(past, now), torch.randn(4, 169), now)

    def huber(error):
        return np.where(np.abs(error) < 1, error**2 / 2, np.abs(error) - 0.5).mean()

    joint_unit, tool_unit = predictor.joint_steps.deviation, predictor.tool_steps.deviation
    tool = now[:, f.TOOL_STEP] / tool_unit
    jacobians = now[:, f.JACOBIAN].reshape(4, 7, 6).transpose(1, 2)
    through = jacobians @ (0.5 * joint_unit).expand(7) / tool_unit
    errors = (0.5 - now[:, f.JOINT_STEP] / joint_unit, 0.5 - tool, through - tool)
    expected = np.dot([huber(error.numpy()) for error in errors], [1, 1, 0.25])
    assert loss.item() == pytest.approx(expected, rel=1e-5)
