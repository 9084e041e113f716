"""What a real arm's driver refuses, and the dry run."""

import json

import numpy as np
import pytest
from cell import cell, cell_settings, reach_and_carry
from franka_sim_fixture import HOST, IDLE
from live_graph import write_recording

from capable_ros.cli.main import main
from capable_ros.nodes import topics
from capable_ros.robot.errors import UserError


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"robot_ip": None}, "needs robot_ip"),
        ({"robot_ip": None, "driver": "panda"}, "needs robot_ip"),
        ({"config": None}, "must give workspace.lower, workspace.upper, action.frame"),
        ({"policy": None}, "the policy has no default"),
        ({"fault": "lock:joint3"}, "A real arm takes softlock"),
        ({"speed_scale": "0"}, "safety.speed_scale"),
        ({"speed_scale": "nan"}, "safety.speed_scale"),
        ({"driver": "sim"}, "robot_ip needs driver:=libfranka"),
        ({}, f"cannot reach the robot at {HOST}"),
    ],
)
def test_a_mistake_is_named_before_any_node_starts(tmp_path, capsys, change, words):
    (tmp_path / "cell.yaml").write_text(json.dumps(cell_settings()))
    given = {
        "driver": "libfranka",
        "robot_ip": HOST,
        "config": tmp_path / "cell.yaml",
        "policy": write_recording(tmp_path / "actions.npz", reach_and_carry()),
    }
    arguments = [f"{name}:={value}" for name, value in (given | change).items() if value]
    assert main(["up", "--check", *arguments]) == 2
    error = capsys.readouterr().err
    assert words in error and len(error.splitlines()) <= 2


def test_a_dry_run_runs_every_stage_and_commands_nothing(tmp_path):
    actions = reach_and_carry()[25:50]
    settings = {"safety": {"timeout": 5, "speed_scale": 1}, "hardware": {"joint_prefix": "left_"}}
    with cell(tmp_path, "libfranka", actions, settings=settings, dry_run=True) as arm:
        client = arm.client
        references, estimates = map(client.record, (topics.JOINT_REFERENCE, topics.ESTIMATE))
        client.start()
        assert client.wait_until_ended().notice == "the policy has ended"
        for service in (topics.HOME, topics.RECOVER):
            with pytest.raises(UserError, match="commands nothing"):
                client.call(service)
        log = arm.sim.log()
    assert references[-1].name[0] == "left_joint1" and references[-1].gripper > 0
    assert np.ptp([message.position for message in references], axis=0).max() > 0.01
    assert min(min(message.capability_positive) for message in estimates) == 1
    assert (log.mode == IDLE).all() and np.ptp(log.q, axis=0).max() < 1e-5
    assert (log.width == 0.08).all()
