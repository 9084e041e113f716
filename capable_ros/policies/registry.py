"""Policies by the names that users give them."""

from capable_ros.policies.base import Policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start

CHOICES = (
    "scripted, cloned, recorded:FILE, openvla_oft:URL, openpi:URL, vla_eval:URL "
    "or package.module:Class"
)


def make_policy(name: str, config: Config, start: Start | None) -> Policy:
    """The policy for an episode from `start`, which is None on hardware."""
    kind, _, argument = name.partition(":")
    if name == "scripted":
        from capable_ros.policies.scripted import ScriptedPolicy

        return ScriptedPolicy()
    if kind == "recorded":
        from pathlib import Path

        from capable_ros.policies.recorded import RecordedPolicy, read_recordings

        recordings = read_recordings(Path(argument))
        if start is None:
            return RecordedPolicy(recordings[0])
        for recording in recordings:
            if (recording.start.task, recording.start.index) == (start.task, start.index):
                return RecordedPolicy(recording)
        raise UserError(f"{argument} holds no episode of {start.task}, start state {start.index}.")
    raise UserError(f"no policy {name!r}. Choose from {CHOICES}.")
