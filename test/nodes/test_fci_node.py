"""The whole graph on franka-sim, at full speed. test_guard.py has the stops."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from cell import cell, reach_and_carry, recorded_stream
from franka_sim_fixture import IDLE, REFLEX

from capable_ros.cli.main import main
from capable_ros.evaluation.episode_log import read_episodes
from capable_ros.nodes import topics
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError

PATIENT = {"safety": {"timeout": 5}}  # a busy machine must not end these episodes
HOME = Arm.load("fr3").home


@pytest.fixture(scope="module", params=["libfranka", "panda"])
def running(request, tmp_path_factory):
    folder, actions = tmp_path_factory.mktemp(request.param), recorded_stream()
    actions = reach_and_carry() if actions is None else actions
    with cell(folder, request.param, actions, settings=PATIENT, speed_scale="1") as running:
        running.driver = request.param
        yield running


@pytest.fixture
def arm(running):
    yield running
    running.client.stop()
    running.client.set_argument("length", 0)


def capable(arm, words, *more):
    command = [sys.executable, "-m", "capable_ros", *words.split(), *more, "--timeout", "120"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=arm.graph.environment, text=True, **pipes)


def test_with_joint3_locked_the_tool_keeps_to_the_healthy_path(arm):
    since = arm.sim.now
    healthy = arm.run("none")
    assert min(arm.sim.log(since).width) == pytest.approx(0.03), "it grasped"
    none, ours = (arm.run(method, "softlock:joint3") for method in ("none", "capable"))
    assert {run.status.notice for run in (healthy, none, ours)} == {"the policy has ended"}
    assert REFLEX not in arm.sim.log(since).mode
    assert ours.distance(healthy) < min(10, none.distance(healthy) / 3)
    # Lag must not turn into drift: the references are those of an arm that follows at once.
    assert healthy.drift(arm.actions) < 1


def test_a_lock_in_fast_motion_and_its_release_trip_no_reflex(arm):
    client, since = arm.client, arm.sim.now
    client.set_argument("length", 45)
    events = [(10, lambda: client.lock("panda_joint2")), (30, lambda: client.lock("joint2", False))]
    run = arm.run("capable", events=events)
    assert not run.status.error and REFLEX not in arm.sim.log(since).mode
    speed = np.abs(np.diff(run.reference[:, 1])) * 20
    held = np.flatnonzero(speed == 0)
    assert len(held) >= 10 and (np.diff(held) == 1).all()
    assert speed[held[0] - 1] > 0.3 and speed[held[-1] + 1 :].any()
    # What is left is the servo's give under the other joints' motion: 10 Nm, but for peaks.
    give = 10 / (3000 if arm.driver == "libfranka" else 600)
    assert np.median(np.abs(run.q[held, 1] - run.reference[held, 1])) < give


def test_a_reflex_is_named_and_recovered_from_and_home_respects_locks(arm):
    client = arm.client
    run = arm.run("none", events=[(8, lambda: arm.sim.push(6, 30.0))])
    assert run.status.state == run.status.REFLEX
    assert "reflex: joint_velocity_violation" in run.status.notice
    for service in (topics.START, topics.HOME):
        with pytest.raises(UserError, match="capable recover"):
            client.call(service)
    assert "recovered from joint_velocity_violation" in capable(arm, "recover").communicate()[0]
    client.lock("joint7")
    client.wait_until_ready()
    before = arm.sim.log(arm.sim.now - 1)
    assert before.mode[0] == IDLE and abs(before.q[0, 6] - HOME[6]) > 0.1
    assert capable(arm, "home").communicate()[0] == "the arm is home\n"
    np.testing.assert_allclose(
        arm.sim.log(arm.sim.now - 1).q[0], [*HOME[:6], before.q[0, 6]], atol=0.02
    )


@pytest.mark.parametrize("running", ["libfranka"], indirect=True, scope="module")
def test_trials_interleave_methods_and_record_each_verdict(arm, tmp_path):
    words = "trial --task drawer --fault softlock:joint3 --episodes 2 --length 20 --out"
    client, faults = arm.client, arm.client.record(topics.FAULTS)
    with capable(arm, words, tmp_path / "t") as first:
        print("\n", file=first.stdin, flush=True)
        client.wait(lambda: not arm.ended and client.status.tick, "the first trial")
        first.send_signal(signal.SIGINT)
        first.communicate("f\n" + "\n\na\n")
    with capable(arm, words, tmp_path / "t") as resumed:
        resumed.communicate("\n\ns\n" + "\n\nwhat\ns\n")
    assert first.returncode == resumed.returncode == 0
    rows = read_episodes(tmp_path / "t" / "episodes.csv")[1]
    assert rows[0]["ended"] == "stopped on request" and rows[0]["steps"] < 20
    assert [(row["episode"], row["method"], row["verdict"], row["success"]) for row in rows] == [
        (0, "none", "failure", 0),
        (0, "capable", "abort", 0),
        (0, "capable", "success", 1),
        (1, "capable", "success", 1),
    ]
    assert {(row["task"], row["fault"], row["steps"]) for row in rows[1:]} == {
        ("drawer", "softlock:joint3", 20)
    }
    arm.client.wait(
        lambda: any(f.joint == "fr3_joint3" for m in faults for f in m.faults), "a lock"
    )
    assert main(["report", str(tmp_path / "t")]) == 0
    assert "100" in (tmp_path / "t" / "tables.md").read_text()
