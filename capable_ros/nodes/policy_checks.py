"""Whether the graph can give a policy what it asks for."""

from capable_ros.nodes.camera_feeds import camera_topics
from capable_ros.nodes.graph import is_stand_in
from capable_ros.policies.base import Policy
from capable_ros.policies.registry import make_policy
from capable_ros.policies.settings import CameraSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start

MAX_INSTRUCTION = 2000  # characters


def observable_policy(name: str, config: Config, start: Start | None) -> Policy:
    policy = make_policy(name, config, start)
    if policy.reads_scene and start is None:
        raise UserError(f"policy {name!r} reads the scene: it needs driver:=sim.")
    if policy.cameras and start:
        from capable_ros.sim.cameras import check_cameras

        check_cameras(policy.cameras)
    camera_topics(policy.cameras, config.get(CameraSettings))
    return policy


def check_instruction(text: str, policy: str) -> None:
    if is_stand_in(policy):
        raise UserError(f"policy {policy!r} reads no instruction.")
    if not text.strip():
        raise UserError("the instruction is empty.")
    if len(text) > MAX_INSTRUCTION:
        raise UserError(
            f"the instruction is longer than the limit of {MAX_INSTRUCTION} characters."
        )
