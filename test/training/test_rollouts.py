import numpy as np
from policies.servers import openvla_oft_server
from training_plugins import SHORT

from capable_ros.networks import features as f
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import TRAINING_STARTS_FROM
from capable_ros.training.curriculum import Cell
from capable_ros.training.replay import OUTPUT, REWARD
from capable_ros.training.rollouts import Rollouts, no_correction
from capable_ros.training.runs import load_config

TASK = "libero_object:0"


def rollouts(*changes):
    return Rollouts(load_config("paper", [*SHORT, *changes]), seed=0)


def pushing(amount):
    return lambda *_: [np.array([0, amount, 0, 0, 0, 0], dtype=np.float32)]


def test_the_shaping_reward_prefers_what_restores_the_healthy_motion():
    run = rollouts().run

    def rewards(fault):
        return [run(Cell(TASK, fault), 0, pushing(u)).rows[:, REWARD].sum() for u in (-1, 0, 1)]

    healthy, locked = rewards("healthy"), rewards("lock:joint1")
    assert np.argmax(healthy) == 1
    assert locked[0] < locked[1] < locked[2] < healthy[1]


def test_rows_hold_what_was_executed_from_a_training_start(monkeypatch):
    starts, reset = [], Simulator.reset
    monkeypatch.setattr(Simulator, "reset", lambda *a: starts.append(a[1]) or reset(*a))
    rows = rollouts("training.tracking_weight=0").run(Cell(TASK, "lock:joint1"), 3, pushing(1)).rows
    assert [start.index for start in starts] == [TRAINING_STARTS_FROM + 3]
    np.testing.assert_allclose(
        rows[:, f.EXECUTED] - rows[:, f.PROPOSED], 0.1 * rows[:, OUTPUT], atol=1e-6
    )
    np.testing.assert_allclose(rows[:-1, f.JOINT_STEP], np.diff(rows[:, f.Q], axis=0), atol=1e-6)
    assert np.abs(rows[:, f.JOINT_STEP[0]]).max() < 1e-4 and not rows[:, REWARD].any()


def test_success_is_the_sparse_reward():
    run = rollouts("training.policy=scripted", "training.tracking_weight=0").run
    rollout = run(Cell(TASK, "healthy"), 0, no_correction)
    assert rollout.success and rollout.rows[-1, REWARD] == 1 == rollout.rows[:, REWARD].sum()


def test_a_recording_is_played_from_its_own_start(tmp_path):
    episode = {"suite": ["libero_object"], "task_id": [0], "init_state_id": [0]}
    np.savez(tmp_path / "one.npz", action=np.full((4, 7), 0.25), offsets=[0, 4], **episode)
    recorded = rollouts(f"training.policy=recorded:{tmp_path}/one.npz", "training.tasks=[]")
    assert recorded.tasks == [TASK]
    assert (recorded.run(Cell(TASK, "healthy"), 7, no_correction).rows[:, f.PROPOSED] == 0.25).all()


def test_a_served_policy_gets_images_and_is_corrected():
    def model(request):
        return np.tile([0.0, 0.5, 0, 0, 0, 0, -1], (280, 1))  # a whole episode: rendering is slow

    with openvla_oft_server(model) as server:
        served = rollouts(f"training.policy={server.policy}", "sim.timestep=0.01")
        rows = served.run(Cell(TASK, "healthy"), 0, pushing(1)).rows
        served.close()
    assert server.requests[-1]["full_image"].std() > 10
    np.testing.assert_allclose(rows[:, f.EXECUTED[1]], 0.6)
