from dataclasses import replace

import numpy as np
import pytest
import torch
from random_ticks import random_ticks

from capable_ros.control import methods
from capable_ros.control.methods import Method
from capable_ros.control.residual import FilmResidual, RepaidResidual
from capable_ros.networks.build import actor_signature, signature
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.networks.export import export
from capable_ros.networks.film import Actor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Estimate

DEFAULTS, ARM = Config.load(), Arm.load()
OTHER_RATE = Config({"action": {"rate": 10}})
TICKS = random_ticks(30)


def actor(spread):
    torch.manual_seed(0)
    module = Actor(DEFAULTS.get(NetworkSettings))
    if spread:
        torch.nn.init.normal_(module.trunk.output.weight, std=spread)
    return export(module, *actor_signature(), action_space=DEFAULTS.get(ActionSpace))


def load(folder, method, parts, config=DEFAULTS):
    Checkpoint(folder, method, parts).save()
    return Method(method, config, folder).residual(ARM)


def corrections(residual, worst=1.0, joint=3):
    estimate = Estimate(latent=np.linspace(-2, 2, 64))
    estimate.capability[joint, 1] = worst
    residual.reset()
    actions = [residual.step(snapshot, action, estimate) for snapshot, action in TICKS]
    assert all(np.abs(action.executed).max() <= 1 for action in actions)
    return np.array(
        [new.executed - old.proposed for new, (_, old) in zip(actions, TICKS, strict=True)]
    )


def test_a_new_actor_reproduces_the_base_action_exactly(tmp_path):
    assert not corrections(load(tmp_path, "paper", {"actor": actor(0)})).any()


def test_the_residual_keeps_its_bound_and_leaves_the_gripper(tmp_path):
    saturated = load(tmp_path, "paper", {"actor": actor(5.0)})
    unbounded = FilmResidual(lambda *_: [np.array([9, -9, 9, -9, 9, -9], dtype=np.float32)])
    for found in map(corrections, (saturated, unbounded)):
        assert np.abs(found).max() == pytest.approx(0.1, abs=1e-12)
        assert not found[:, 6].any()


def test_capable_corrects_only_what_allocation_cannot_restore(tmp_path):
    residual = load(tmp_path, "capable", {"actor": actor(5.0)})
    first = [np.abs(corrections(residual, worst)[0]).max() for worst in (1, 0.8, 0.475, 0.15, 0)]
    assert first == pytest.approx([0, 0, 0.05, 0.1, 0.1], abs=0.005)
    assert not corrections(residual, worst=0, joint=6).any()  # joint7 only turns the tool


def test_a_biased_actor_of_capable_does_not_add_up():
    found = corrections(RepaidResidual(lambda *_: [np.full(6, 0.2)]), worst=0)
    assert found[0, :6].max() > 0.015 and np.abs(found.sum(axis=0)).max() < 0.05


def test_nothing_is_added_while_the_policy_is_awaited():
    snapshot, action = TICKS[0]
    residual = FilmResidual(lambda *_: [np.ones(6)])
    held = residual.step(snapshot, replace(action, waiting=True), Estimate())
    assert np.array_equal(held.executed, action.proposed)


def test_nan_from_the_actor_is_never_executed():
    with pytest.raises(UserError, match="NaN"):
        corrections(FilmResidual(lambda *_: [np.full(6, np.nan)]))


def test_another_action_space_stops_paper_and_costs_capable_its_residual(tmp_path, caplog):
    parts = {"actor": actor(5.0)}
    with pytest.raises(UserError, match=r"trained for action.rate 20.0 \(not 10.0\)"):
        load(tmp_path, "paper", parts, OTHER_RATE)
    assert not corrections(load(tmp_path, "capable", parts, OTHER_RATE), worst=0).any()
    assert "running without the residual" in caplog.text and "action.rate" in caplog.text


def test_paper_never_runs_without_a_fitting_actor(tmp_path):
    with pytest.raises(UserError, match="holds no actor"):
        load(tmp_path, "paper", {})
    space = DEFAULTS.get(ActionSpace)
    other = export(torch.nn.Linear(3, 6), *signature({"x": [3]}, "u"), action_space=space)
    with pytest.raises(UserError, match=r"the actor of .* takes \{'x': \[3\]\}"):
        load(tmp_path, "paper", {"actor": other})


@pytest.mark.parametrize("name", ["paper", "global_history"])
def test_a_method_without_shipped_weights_says_so(name, tmp_path, monkeypatch):
    monkeypatch.setattr(methods, "resource", tmp_path.joinpath)
    for stage in (Method(name, DEFAULTS).estimator, Method(name, DEFAULTS).residual):
        with pytest.raises(UserError, match=f"'{name}' has no shipped weights"):
            stage(ARM)
