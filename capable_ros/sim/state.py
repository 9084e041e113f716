"""Plain descriptions of a simulated episode, which need neither MuJoCo nor LIBERO."""

from dataclasses import dataclass

from capable_ros.robot.types import GRIPPER_OPEN, Array
from capable_ros.sim.tasks import Task

IDLE_STEPS = 10  # before an episode, while its objects settle
OFFICIAL_STARTS = 50
TRAINING_STARTS_FROM = 1_000_000


@dataclass(frozen=True)
class Start:
    """Where an episode begins.

    Indices below 50 are LIBERO's official start states, and higher ones are drawn from its sampler.
    Evaluation counts up from 0 and training from TRAINING_STARTS_FROM, so the two never meet.
    """

    task: Task
    index: int = 0
    seed: int = 0  # places the fixtures, and the objects of a drawn start state
    gripper: float = GRIPPER_OPEN  # the command during the idle steps before the episode


@dataclass(frozen=True)
class SceneState:
    """The simulator's state, for the stand-in policies that read it in place of images."""

    start: Start
    qpos: Array  # MuJoCo's, for the whole scene
    fixtures: Array  # (n, 7) position and quaternion of each fixture, which no qpos holds
    satisfied: tuple[bool, ...]  # for each of the task's goal predicates
