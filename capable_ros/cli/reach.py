"""`capable reach`"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from capable_ros.cli.arguments import parse
from capable_ros.cli.remote import Remote
from capable_ros.evaluation.reach import Reach, restricts
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import parse_faults
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.messages import holds_arm, read_arm, read_config, read_joint_state
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Array

_LIMIT_SLACK = 0.01  # rad, for a pose that was rounded


@dataclass(frozen=True, kw_only=True)
class ReachFlags(Remote):
    """Draws what the arm can still reach if a fault sets in at a pose. It never moves the arm."""

    fault: str
    """Such as lock:joint4 or lock:joint1+range:joint2=0.25."""
    pose: tuple[float, ...] = ()
    """The angles of joint1 to joint7, rad. Default: the arm's home."""
    live: bool = False
    """Take arm, tool and pose from the running graph."""
    arm: str = "panda"
    """panda or fr3, with the Franka Hand."""
    config: Path | None = None
    """A YAML file of settings: the workspace box, and the tolerances in `reach`."""
    out: Path | None = None
    """A new .png, .svg or .pdf file. Default: the first free of reach.png, reach-2.png, ..."""


def main(arguments: Sequence[str]) -> int:
    flags = parse(ReachFlags, "reach", arguments)
    faults, config, out = parse_faults(flags.fault), Config.load(flags.config), _out(flags.out)
    if flags.live and flags.pose:
        raise UserError("give --pose or --live, not both.")
    arm, q, config = _live(flags, config) if flags.live else (*_given(flags), config)
    reach = Reach(arm, config)
    if reach.solve(*reach.target(q), q, (arm.lower, arm.upper)) is None:
        raise UserError("this pose lies outside the workspace box. Give your cell's with --config.")
    from capable_ros.evaluation.reach_map import reach_figure, reach_planes

    planes = reach_planes(reach, q, faults)
    title = (
        f"{arm.name} with {flags.fault}: where the tool can go, to {reach.settings.distance:g} m "
        f"and within {math.degrees(reach.settings.tilt):.0f}° of its present direction"
    )
    try:
        reach_figure(planes, title).savefig(out, dpi=110)
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}.") from None
    if faults and not any(map(restricts, faults)):
        print(f"{flags.fault} slows the arm, but closes no pose to it.")
    for plane in planes:
        print(f"{plane.name}: {plane.share:.0%} of the healthy arm's reach is left")
    print(f"picture: {out}")
    return 0


def _out(path: Path | None) -> Path:
    if path is None:
        path, number = Path("reach.png"), 1
        while path.exists():
            path = Path(f"reach-{(number := number + 1)}.png")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"--out {path} must end in .png, .svg or .pdf.")
    if path.exists():
        raise UserError(f"{path} exists. Choose a new --out.")
    return path


def _given(flags: ReachFlags) -> tuple[Arm, Array]:
    arm = Arm.load(flags.arm)
    q = np.array(flags.pose) if flags.pose else arm.home
    if len(q) != DOF:
        raise UserError(f"--pose takes {DOF} angles, from joint1 to joint7 (got {len(q)}).")
    for name, angle, lower, upper in zip(JOINTS, q, arm.lower, arm.upper, strict=True):
        if not lower - _LIMIT_SLACK <= angle <= upper + _LIMIT_SLACK:
            raise UserError(
                f"--pose: {name} is {angle:g}; its range is {lower:g} to {upper:g} rad."
            )
    return arm, q


def _live(flags: ReachFlags, config: Config) -> tuple[Arm, Array, Config]:
    with flags.connect() as client:
        from capable_ros.nodes.topics import EPISODE, JOINT_STATES, SAMPLED

        episodes, states = client.record(EPISODE), list[Any]()
        client.node.create_subscription(
            JOINT_STATES.kind, JOINT_STATES.name, states.append, SAMPLED
        )
        client.wait(lambda: episodes, f"/{EPISODE.name}. Check that the graph runs")
        episode = episodes[-1]
        prefix = episode.joint_prefix
        client.wait(lambda: states and holds_arm(states[-1], prefix), f"/{JOINT_STATES.name}")
    q = read_joint_state(states[-1], np.zeros(2), prefix).q
    return read_arm(episode), q, read_config(episode, config)
