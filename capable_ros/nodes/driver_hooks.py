"""What a driver's back end fills in or overrides. `driver.py` calls it."""

from collections.abc import Sequence
from typing import Any, ClassVar

from builtin_interfaces.msg import Time

from capable_ros.control.safety.settings import SafetySettings
from capable_ros.nodes import convert
from capable_ros.nodes.base import GraphNode
from capable_ros.nodes.graph import Arguments
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import Fault, parse_faults
from capable_ros.robot.settings import Config, Settings
from capable_ros.robot.types import JointCommand
from capable_ros.robot.workspace import Workspace


class DriverHooks(GraphNode):
    settings: ClassVar[tuple[type[Settings], ...]] = (ActionSpace, SafetySettings, Workspace)
    default_speed_scale = 1.0
    arm: Arm
    prefix: str
    faults: tuple[Fault, ...]  # as last asked for
    _state_stamp: Time  # of the last joint state

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        super().preflight(arguments, config)
        cls.read_faults(arguments["fault"])
        cls.read_speed_scale(arguments, config)

    @classmethod
    def read_speed_scale(cls, arguments: Arguments, config: Config) -> float:
        if arguments["speed_scale"]:
            config = config.override({"safety": {"speed_scale": arguments["speed_scale"]}})
        return config.get(SafetySettings).speed_scale or cls.default_speed_scale

    @classmethod
    def read_faults(cls, text: str) -> tuple[Fault, ...]:
        """A back end refuses here what it cannot inject."""
        return parse_faults(text)

    def default_length(self) -> int:
        raise NotImplementedError

    def sense(self) -> None:
        """Shows the arm's state to `guard.states`. In real time it runs every GUARD_PERIOD."""
        raise NotImplementedError

    def engage(self) -> None:
        """Takes control of the arm, for an episode or the way home. A UserError refuses."""

    def follow(self, command: JointCommand) -> None:
        """Moves the reference to `command` over the coming tick. A UserError stops the episode."""
        raise NotImplementedError

    def hold(self) -> None:
        """Brings the arm to rest, and keeps it there."""
        raise NotImplementedError

    def release(self) -> None:
        """Opens the hand, with the arm at rest. A UserError refuses."""
        raise NotImplementedError

    def prepare_start(self) -> None:
        """Runs before each start, which a UserError refuses."""

    def prepare_reset(self, request: Any) -> None:
        """Takes up a reset's request, with the arm at rest. A UserError refuses it."""
        if request.task or request.start_state >= 0:
            raise UserError("only the simulator has tasks and start states.")

    def episode_fields(self) -> convert.Fields:
        """What the back end adds to the Episode message, such as `settings`."""
        return {}

    def planned_faults(self) -> Sequence[Fault]:
        """The coming episode's faults, with their onsets fixed."""
        return self.faults

    def next_sample(self, began: Time) -> Time:
        """The earliest stamp of a joint state for the tick after the one that `began` then."""
        return self._state_stamp

    def on_running(self) -> None:
        """Runs once every stage has taken up the episode, before the first tick."""
