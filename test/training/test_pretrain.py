import numpy as np
import pytest
import torch
from servo_arm import ServoArm

from capable_ros.cli.main import main
from capable_ros.control.capable_estimator import CapableEstimator
from capable_ros.control.methods import Method
from capable_ros.control.servo_model import nominal_servos
from capable_ros.networks.capability import CapabilityEncoder
from capable_ros.networks.capability_tokens import MOTION_SIZE, TOKEN_SIZE, tokens
from capable_ros.networks.checkpoint import ENCODER, Checkpoint
from capable_ros.networks.export import export, load_weights
from capable_ros.networks.runtime import Graph
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.training.pretrain.collect import collect
from capable_ros.training.pretrain.draws import FAMILIES, draw_faults
from capable_ros.training.pretrain.fit import PretrainSettings, fit
from capable_ros.training.pretrain.run import pretrain

TINY = {"rounds": 2, "episodes": 4, "ticks": 32, "updates": 3, "batch": 4, "window": 16, "width": 8}


def settings(**changes):
    return Config.load().override({"pretrain": TINY | changes}).get(PretrainSettings)


def test_every_family_is_drawn_and_joint3_never_is():
    random, servos = np.random.default_rng(0), nominal_servos(Arm.load())
    faults = [fault for _ in range(500) for fault in draw_faults(random, servos, 100)]
    assert {fault.joint for fault in faults} == {0, 1, 3, 4, 5, 6}
    assert {fault.family for fault in faults} == set(FAMILIES)


def test_the_encoder_cannot_tell_joints_apart():
    torch.manual_seed(0)
    encoder, order = CapabilityEncoder(8), torch.randperm(7)
    token, jacobian, state = torch.randn(7, TOKEN_SIZE), torch.randn(6, 7), torch.randn(1, 7, 8)
    capability, latent, *_ = encoder(token, jacobian, state)
    shuffled, same, *_ = encoder(token[order], jacobian[:, order], state[:, order])
    assert torch.allclose(shuffled, capability[order], atol=1e-6)
    assert torch.allclose(same, latent, atol=1e-5) and latent.shape == (64,)


def test_fitting_lowers_the_capability_loss():
    torch.manual_seed(0)
    encoder, random = CapabilityEncoder(8), np.random.default_rng(0)
    data = collect(encoder, random, 12, 32)
    assert data["capability"].min() == 0 and (data["capability"][:, :, 2] > 0.999).all()
    plan = settings(updates=60, rounds=4, learning_rate=0.02)
    first, second = (fit(encoder, data, plan, index, random)["capability"] for index in (0, 1))
    assert second < 0.7 * first


def test_a_resumed_run_ends_with_the_same_weights(tmp_path):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    whole.mkdir(), cut.mkdir()
    list(pretrain(settings(), 0, whole))
    next(pretrain(settings(), 0, cut))
    assert [done for done, _ in pretrain(settings(), 0, cut)] == [2]
    assert Checkpoint.open(cut).part(ENCODER).digest == Checkpoint.open(whole).part(ENCODER).digest


def test_the_command_makes_a_checkpoint_and_keeps_it_from_another_seed(tmp_path, capsys):
    config = tmp_path / "tiny.yaml"
    config.write_text(f"pretrain: {TINY | {'rounds': 1}}")
    command = ["pretrain", "--config", str(config), "--out", str(tmp_path / "out")]
    assert main(command) == 0
    estimator = CapableEstimator(
        Checkpoint.open(tmp_path / "out", "capable"), Arm.load(), Config.load()
    )
    assert estimator.predict(np.ones(7)) == pytest.approx(1)
    assert main([*command, "--seed", "1"]) == 2 and "seed was 0" in capsys.readouterr().err


def test_an_encoder_that_reads_motion_alone_still_runs(tmp_path, monkeypatch):
    # As stored by releases before 0.3.0: shorter tokens, and no settings for the statistics.
    monkeypatch.setattr("capable_ros.networks.capability.TOKEN_SIZE", MOTION_SIZE)
    torch.manual_seed(0)
    encoder, state = CapabilityEncoder(8).eval(), torch.zeros(1, 7, 8)
    inputs = {"tokens": torch.randn(7, MOTION_SIZE), "jacobian": torch.randn(6, 7), "state": state}
    outputs = ["capability", "latent", "weights", "next_state"]
    part = export(encoder, inputs, outputs, network={"width": 8}, made={"rounds_done": 1})
    Checkpoint(tmp_path, "capable", {ENCODER: part}).save()
    snapshot = ServoArm("none").run([0.5], 3).snapshot
    last, config = snapshot.last, Config.load()
    token = tokens(
        last.commanded, last.realised, last.servo_error, snapshot.jacobian, np.ones((7, 0))
    )
    expected = encoder(torch.tensor(token), torch.tensor(snapshot.jacobian).float(), state)[0]
    found = Method("capable", config, tmp_path).estimator(Arm.load()).step(snapshot, last.action)
    assert found.capability == pytest.approx(expected.detach().numpy(), abs=1e-5)
    with pytest.raises(UserError, match="cannot be trained further"):
        next(pretrain(settings(), 0, tmp_path))


def test_the_statistics_ignore_the_users_settings_for_classical():
    usual, tuned = (
        ServoArm("capable", "friction:joint1=20", classical=own).sweep().capability
        for own in ({}, {"adaptation": 0.01, "tolerance": 50})
    )
    assert (usual == tuned).all()


def test_the_shipped_graph_gives_what_its_weights_do_in_torch():
    checkpoint = Method("capable", Config.load()).weights()
    part = checkpoint.part(ENCODER)
    encoder = load_weights(CapabilityEncoder(part.network["width"]), part).eval()
    graph, state = Graph(part.graph), torch.zeros(1, 7, encoder.width)
    torch.manual_seed(0)
    for _ in range(10):
        inputs = torch.randn(7, TOKEN_SIZE), torch.randn(6, 7), state
        with torch.no_grad():
            expected = encoder(*inputs)
        for found, wanted in zip(graph(*(x.numpy() for x in inputs)), expected, strict=True):
            np.testing.assert_allclose(found, wanted.numpy(), atol=1e-4)
        state = expected[-1]
