import numpy as np
import pytest
from random_ticks import random_ticks
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from training_plugins import SHORT

from capable_ros.control.methods import Method
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.training.curves import Curves
from capable_ros.training.prediction import Pretraining
from capable_ros.training.runs import load_config, plan_runs, presets
from capable_ros.training.sac import Sac
from capable_ros.training.settings import TrainingSettings
from capable_ros.training.trainer import REPLAY, STATE, train

SMALL = "network.encoder=training_plugins:MeanEncoder"


@pytest.fixture(autouse=True)
def no_plot(monkeypatch):
    """Drawing takes longer than these runs do. The command's test draws."""
    monkeypatch.setattr(Curves, "save", lambda _: None)


def short(config, folder, *changes, seed=0):
    pretrains = load_config(config).get(TrainingSettings).pretrain_updates
    few = (f"training.pretrain_updates={min(pretrains, 3)}", "training.pretrain_batch=4")
    return plan_runs([config], [seed], [*SHORT, *few, *changes], folder)[0]


def digests(folder):
    return {name: part.digest for name, part in Checkpoint.open(folder).parts.items()}


@pytest.mark.parametrize("config", presets())
def test_each_config_trains_a_residual_that_runs(config, tmp_path):
    # A split changes the faults alone, so a small encoder does for it.
    run = short(config, tmp_path, *([SMALL] if config.startswith("without") else []))
    assert train(run).updates == 4
    checkpoint = Checkpoint.open(tmp_path)
    method, arm = Method(checkpoint.method, run.config, tmp_path), Arm.load()
    estimator, residual = method.estimator(arm), method.residual(arm)
    for snapshot, action in random_ticks(3):
        estimate = estimator.step(snapshot, action)
    estimate.capability[:] = 0  # or `capable` would hold its residual back
    assert (residual.step(snapshot, action, estimate).executed != action.proposed).any()
    assert estimate.latent.any() and estimator.predict(np.full(7, 0.01)).shape == (7,)


@pytest.mark.parametrize(
    ("learns_along", "victim", "calls"), [(False, Pretraining, 2), (False, Sac, 7), (True, Sac, 7)]
)
def test_a_killed_run_resumes_to_the_same_weights(
    learns_along, victim, calls, tmp_path, monkeypatch
):
    changes = (SMALL, f"sac.train_encoder={learns_along}", "training.steps=48")
    train(short("paper", tmp_path / "whole", *changes))
    update, made = victim.update, []

    def dying(self, *arguments):
        made.append(1)
        if len(made) == calls:
            raise KeyboardInterrupt
        return update(self, *arguments)

    monkeypatch.setattr(victim, "update", dying)
    with pytest.raises(KeyboardInterrupt):
        train(short("paper", tmp_path / "cut", *changes, "training.save_every=0"))
    made.clear()
    calls = None
    log = train(short("paper", tmp_path / "cut", *changes))
    assert len(made) == (4 if victim is Sac else 2)  # only what was not saved
    assert (log.steps, log.updates) == (48, 8)
    assert digests(tmp_path / "cut") == digests(tmp_path / "whole")


def test_a_finished_run_goes_on_with_more_steps_and_keeps_its_encoder(tmp_path):
    assert train(short("pretrain_only", tmp_path, SMALL, "training.steps=1")).updates == 0
    before = digests(tmp_path)
    assert train(short("paper", tmp_path, SMALL)).updates == 4
    after = digests(tmp_path)
    assert after["encoder"] == before["encoder"] and after["actor"] != before["actor"]
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in events.Scalars("tracking_error")] == [16, 32]


def test_a_folder_that_cannot_be_resumed_is_left_as_it_is(tmp_path):
    run = short("paper", tmp_path, SMALL)
    train(run)
    before = digests(tmp_path)
    with pytest.raises(UserError, match="seed was 0 and is now 1"):
        train(short("paper", tmp_path, SMALL, seed=1))
    (tmp_path / REPLAY).unlink()
    with pytest.raises(UserError, match=f"{REPLAY} is missing"):
        train(run)
    (tmp_path / STATE).write_bytes((tmp_path / STATE).read_bytes()[:-50] + bytes(50))
    with pytest.raises(UserError, match=f"{STATE} is damaged"):
        train(run)
    assert digests(tmp_path) == before


@pytest.mark.parametrize(
    ("config", "change", "cause"),
    [
        ("paper", "training.faults=['lock:j2']", "no joint 'j2'"),
        ("paper", "training.faults=[healthy]", "healthy_share"),
        ("paper", "training.tasks=[libero_moon]", "no task suite"),
        ("paper", "training.policy=clever", "no policy 'clever'"),
        ("paper", "training.pretrain_updates=0", "would never learn"),
        ("capable+published", "sac.batch=8", "CPU schedule only"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(config, change, cause, tmp_path):
    with pytest.raises(UserError, match=cause):
        train(short(config, tmp_path / "out", change))
    assert not (tmp_path / "out").exists()
