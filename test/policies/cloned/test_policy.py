import shutil
import subprocess
import sys

import pytest

from capable_ros.control.methods import Method
from capable_ros.evaluation.episode import Loop
from capable_ros.networks.checkpoint import Checkpoint
from capable_ros.policies.registry import make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.resources import resource
from capable_ros.robot.settings import Config
from capable_ros.sim.scene import load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import TRAINING_STARTS_FROM, Start
from capable_ros.sim.tasks import parse_task
from capable_ros.training.cloning.settings import CloneSettings

CONFIG = Config.load()


@pytest.mark.parametrize("name", ["libero_spatial:0", "libero_object:1", "libero_goal:7"])
def test_the_shipped_network_does_a_task_of_each_of_its_suites(name):
    start = Start(parse_task(name), TRAINING_STARTS_FROM)
    loop = Loop(Simulator(load_scene(start.task), CONFIG), Method("none", CONFIG))
    episode = loop.run(make_policy("cloned", CONFIG, start), start)
    assert episode.success and episode.clipped == 0


def test_the_shipped_network_is_what_the_default_command_makes():
    made = Checkpoint.open(resource("models", "cloned")).part("policy").made
    settings = CONFIG.get(CloneSettings)
    assert made["settings"] == settings.model_dump() and made["rounds_done"] == settings.rounds


def test_it_loads_without_torch():
    code = "import sys, capable_ros.policies.cloned as c; c.ClonedPolicy(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "onnxruntime" in modules and "torch" not in modules


def test_a_folder_that_holds_something_else_is_refused(tmp_path):
    with pytest.raises(UserError, match="is not a checkpoint"):
        make_policy(f"cloned:{tmp_path}", CONFIG, None)
    other = shutil.copytree(resource("models", "capable"), tmp_path / "other")
    with pytest.raises(UserError, match="not 'cloned'"):
        make_policy(f"cloned:{other}", CONFIG, None)
