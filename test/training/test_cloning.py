import numpy as np
import pytest
import torch

from capable_ros.cli.main import main
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.policies.cloned.features import shapes
from capable_ros.policies.registry import make_policy
from capable_ros.robot.settings import Config
from capable_ros.training.cloning import collect
from capable_ros.training.cloning.network import ChunkNetwork, fit
from capable_ros.training.cloning.settings import CloneSettings


def clone(folder, out, rounds=1, tasks="libero_goal:7", seed=0):
    config = folder / "clone.yaml"
    config.write_text(
        f"clone: {{tasks: ['{tasks}'], rounds: {rounds}, ticks: 1, updates: 10, width: 8}}"
    )
    return main(["clone", "--out", str(folder / out), "--config", str(config), "--seed", str(seed)])


def test_a_resumed_run_gives_the_same_network_from_healthy_training_starts(tmp_path, monkeypatch):
    begun, reset = [], collect.Loop.reset

    def spy(loop, policy, start, *faults):
        begun.append((type(policy).__name__, start.index >= collect.TRAINING_STARTS_FROM, faults))
        reset(loop, policy, start, *faults)

    monkeypatch.setattr(collect.Loop, "reset", spy)
    monkeypatch.setattr(collect, "_PATIENCE", 0.05)
    assert clone(tmp_path, "whole", rounds=2) == 0
    assert begun == [("_Unsteady", True, ()), ("ClonedPolicy", True, ())]
    assert clone(tmp_path, "parts", rounds=1) == clone(tmp_path, "parts", rounds=2) == 0
    assert len(begun) == 4
    whole, parts = (Checkpoint.open(tmp_path / out).part("policy") for out in ("whole", "parts"))
    assert whole.weights == parts.weights
    assert make_policy(f"cloned:{tmp_path / 'whole'}", Config.load(), None).reads_scene
    assert clone(tmp_path, "whole", rounds=3, seed=1) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"tasks": "libero_90"}, "libero_90"), ({"rounds": 0}, "rounds"), ({"seed": -1}, "--seed")],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, capsys, change, cause):
    assert clone(tmp_path, "out", **change) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_network_learns_what_only_the_instruction_tells():
    torch.manual_seed(0)
    data = {name: np.zeros((2, *shape), np.float32) for name, shape in shapes("ab").items()}
    data["words"] = np.eye(2, dtype=np.float32)
    data["chunk"] = np.array([0.1, -0.1], np.float32)[:, None, None] * np.ones((8, 7), np.float32)
    settings = Config.load().override({"clone": {"updates": 100, "batch": 8}}).get(CloneSettings)
    network = ChunkNetwork(2, 32)
    fit(network, data, settings, 0, np.random.default_rng(0))
    wanted = data.pop("chunk")
    chunk = network(**{name: torch.from_numpy(values) for name, values in data.items()}).detach()
    assert np.abs(chunk.numpy() - wanted)[..., :6].max() < 0.03
    assert (chunk[..., 6].sign().numpy() == np.sign(wanted[..., 6])).all()
