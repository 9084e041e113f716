from pathlib import Path

import pytest

from capable_ros.robot.errors import UserError
from capable_ros.robot.joints import JOINTS
from capable_ros.training.curriculum import training_faults, training_tasks
from capable_ros.training.runs import load_config, plan_runs
from capable_ros.training.settings import SacSettings, TrainingSettings


def test_the_published_schedule_is_the_papers():
    config = load_config("global_history+published")
    training, sac = config.get(TrainingSettings), config.get(SacSettings)
    assert (training.method, training.controller) == ("global_history", "osc")
    assert (training.steps, training.tracking_weight, training.healthy_share) == (1.4e6, 0, 0.1)
    assert (sac.batch, sac.updates_per_step, sac.n_step, sac.actor_every) == (256, 4, 3, 1)
    assert (sac.learning_rate, sac.encoder_learning_rate) == (3e-4, 1e-4)
    assert sac.train_encoder and training_faults(config) == [f"lock:joint{n}" for n in "1567"]


@pytest.mark.parametrize("joint", JOINTS[:6])
def test_a_split_trains_on_every_other_lock_and_eight_tasks(joint):
    config = load_config(f"without_{joint}")
    assert training_faults(config) == [f"lock:{other}" for other in JOINTS if other != joint]
    assert len(training_tasks(config)) == 8


def test_a_sweep_gives_each_run_a_folder(tmp_path):
    mine = tmp_path / "a+b.yaml"
    mine.write_bytes(b"\xef\xbb\xbftraining:\r\n  steps: 1e3\r\n")
    runs = plan_runs(["paper+unshared", str(mine)], [0, 1], ["sac.batch=4"], Path("out"))
    names = ["paper+unshared-seed0", "paper+unshared-seed1", "a+b-seed0", "a+b-seed1"]
    assert [run.folder.name for run in runs] == names
    assert runs[3].config.get(TrainingSettings).steps == 1000
    assert plan_runs(["paper"], [5], [], Path("out"))[0].folder == Path("out")


@pytest.mark.parametrize(
    ("configs", "seeds", "changes", "cause"),
    [
        (["papr"], [0], [], "Did you mean 'paper'"),
        (["paper+"], [0], [], "no training config ''"),
        (["absent.yaml"], [0], [], "cannot read absent.yaml"),
        ([], [0], [], "at least one CONFIG"),
        (["paper"], [-1], [], "seeds from 0"),
        (["paper"], [1, 1], [], "two runs would share"),
        (["paper"], [0], ["steps=5"], "SECTION.KEY=VALUE"),
        (["paper"], [0], ["training.step=5"], "Did you mean 'steps'"),
        (["paper"], [0], ["training.steps=1e12"], "training.steps: .*less than"),
    ],
)
def test_a_mistake_is_named(configs, seeds, changes, cause):
    with pytest.raises(UserError, match=cause):
        plan_runs(configs, seeds, changes, Path("out"))
