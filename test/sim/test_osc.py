import numpy as np
import pytest

from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim import upstream
from capable_ros.sim.osc import OscSimulator, check_osc
from capable_ros.sim.scene import Scene
from capable_ros.sim.state import IDLE_STEPS, Start
from capable_ros.sim.tasks import Task

START = Start(Task("libero_spatial", 0))
ACTIONS = np.tile([0.3, 0.8, -0.2, 0, 0, 0.2, 1.0], (6, 1))


@pytest.fixture(scope="module")
def simulator():
    return OscSimulator(Scene(START.task, servo=False), Config.load())


def play(simulator, fault):
    first = simulator.reset(START, parse_faults(fault)).q
    return np.array([simulator.step(action).q for action in ACTIONS]) - first


def test_a_lock_acts_from_its_onset_and_the_next_episode_is_upstreams_own(simulator):
    locked = play(simulator, "lock:joint1@3")[:, 0]
    assert locked[2] > 0.01 and np.ptp(locked[2:]) < 1e-4 and simulator.lock_drift < 1e-4

    play(simulator, "healthy")
    env = upstream.make_env(START.task)
    env.seed(0)
    env.reset()
    env.set_init_state(upstream.official_states(START.task)[0])
    for action in (*[[0, 0, 0, 0, 0, 0, -1.0]] * IDLE_STEPS, *ACTIONS):
        env.step(action)
    assert simulator.scene.data.qpos == pytest.approx(env.sim.data.qpos, abs=1e-9)
    env.close()


def test_authority_scales_the_controllers_torque(simulator):
    play(simulator, "authority:joint1=0.25")
    data, dofs = simulator.scene.data, simulator.scene.dofs
    asked = simulator.scene.env.robots[0].torques
    assert data.qfrc_actuator[dofs] == pytest.approx(asked * [0.25, 1, 1, 1, 1, 1, 1])


def test_what_it_would_ignore_is_refused():
    with pytest.raises(UserError, match="softlock"):
        check_osc(Config.load(), parse_faults("softlock:joint3"))
    with pytest.raises(UserError, match="LIBERO's actions"):
        check_osc(Config.load().override({"action": {"frame": "tool"}}), ())
