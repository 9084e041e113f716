"""The graph as data: its arguments and its nodes. The launch files and `capable up` both read it.

`ros2 launch` imports this with ROS's own Python, so it needs only the standard library.
"""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from capable_ros.nodes.session import DISCOVERY, DISCOVERY_VARIABLE
from capable_ros.robot.errors import UserError, unknown

Arguments = Mapping[str, Any]

STAGES = ("history", "vla", "encoder", "residual", "controller", "lock_injector")
# A replay has these and nothing else, so that no part of it can command a robot.
REPLAY_NODES = ("player", "replay_history", "encoder", "recorder")
REPLAY_ARGUMENTS = (
    *("replay", "bag", "rate", "method", "checkpoint"),
    *("config", "record", "namespace", "discovery"),
)
_NAMESPACE = re.compile(r"/?|(/?[A-Za-z_]\w*)(/[A-Za-z_]\w*)*", re.ASCII)
_LARGEST = 2**31 - 1


@dataclass(frozen=True)
class Argument:
    """A launch argument, and the node parameter of the same name. Its type is its default's."""

    default: str | bool | int | float
    description: str
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None
    sim_only: bool = False


@dataclass(frozen=True)
class NodeSpec:
    name: str
    module: str  # in this package; also the executable's name
    parameters: tuple[str, ...]  # the arguments that it is given, and no others
    when: Callable[[Arguments], bool]


def is_stand_in(policy: str) -> bool:
    """Whether the policy reads neither images nor an instruction."""
    return policy.partition(":")[0] in ("scripted", "cloned", "recorded")


def _renders(arguments: Arguments) -> bool:
    return arguments["driver"] == "sim" and not is_stand_in(arguments["policy"])


def _stage(name: str, *parameters: str) -> NodeSpec:
    return NodeSpec(name, f"{name}_node", ("config", *parameters), lambda a: not a["standalone"])


def _driver(choice: str, module: str, *parameters: str) -> NodeSpec:
    shared = ("config", "fault", "length", "speed_scale", "dry_run", "record")
    return NodeSpec("driver", module, (*shared, *parameters), lambda a: a["driver"] == choice)


_SIM = ("task", "start_state", "seed", "policy", "lockstep", "autostart", "standalone")
DRIVERS = {
    "sim": _driver("sim", "mujoco_node", *_SIM),
    "libfranka": _driver("libfranka", "fci_node", "driver", "robot_ip"),
    "panda": _driver("panda", "fci_node", "driver", "robot_ip"),
    "franka_ros2": _driver("franka_ros2", "franka_ros2_node", "robot_ip"),
}

NODES = (
    *DRIVERS.values(),
    _stage("history"),
    _stage("vla", "policy", "instruction"),
    _stage("encoder", "method", "checkpoint"),
    _stage("residual", "method", "checkpoint"),
    _stage("controller", "method", "checkpoint"),
    _stage("lock_injector"),
    NodeSpec("cameras", "cameras_node", ("config",), _renders),
    NodeSpec("viewer", "viewer_node", (), lambda a: a["viewer"]),
    NodeSpec("recorder", "recorder_node", ("record",), lambda a: bool(a["record"])),
    NodeSpec("player", "player_node", ("bag", "rate"), lambda a: bool(a["bag"])),
    NodeSpec("replay_history", "replay_node", ("bag", "record"), lambda a: a["replay"]),
)

ARGUMENTS = {
    "driver": Argument("sim", "What moves: the simulator or an arm.", tuple(DRIVERS)),
    "robot_ip": Argument("", "The arm's address, for libfranka and panda. It has no default."),
    "config": Argument("", "A YAML file that is laid over the shipped settings."),
    "policy": Argument("scripted", "The frozen policy. On hardware it has no default."),
    "instruction": Argument(
        "", "What the policy is asked to do, in place of the task's own words."
    ),
    "method": Argument("capable", "The recovery method."),
    "checkpoint": Argument("", "A folder of weights, in place of the method's shipped ones."),
    "fault": Argument("healthy", "What to inject in each episode, such as softlock:joint3@64."),
    "length": Argument(
        0, "Ticks in an episode; 0 is the task's limit, or 600 on a real arm.", bounds=(0, _LARGEST)
    ),
    "speed_scale": Argument("", "From 0.01 to 1, in place of the config's safety.speed_scale."),
    "dry_run": Argument(False, "Run every stage on live data, and command nothing."),
    "task": Argument("libero_spatial:0", "The LIBERO task.", sim_only=True),
    "start_state": Argument(
        0, "LIBERO's start state; from 50 on they are drawn.", bounds=(0, _LARGEST), sim_only=True
    ),
    "seed": Argument(0, "Places the scene's fixtures.", bounds=(0, _LARGEST), sim_only=True),
    "lockstep": Argument(False, "Wait for each tick, not for the clock.", sim_only=True),
    "autostart": Argument(False, "Start one episode once every stage is ready.", sim_only=True),
    "viewer": Argument(False, "Show the scene in a window.", sim_only=True),
    "standalone": Argument(False, "Run the simulator without the stages.", sim_only=True),
    "record": Argument("", "A new folder in which to record a bag."),
    "replay": Argument(False, "Run only history and the encoder, on a played bag."),
    "bag": Argument("", "The bag to replay. Without one, a replay waits for `ros2 bag play`."),
    "rate": Argument(1.0, "How many times as fast to play the bag.", bounds=(0.01, 1000)),
    "namespace": Argument("", "The namespace of every node, topic and service."),
    "discovery": Argument("localhost", "Who can see and command the graph.", DISCOVERY),
}


def split_arguments(words: Iterable[str]) -> dict[str, str]:
    """`name:=value` words as a mapping."""
    given: dict[str, str] = {}
    for word in words:
        name, separator, value = word.partition(":=")
        if not separator:
            raise UserError(f"{word!r} is not name:=value, as in method:=capable.")
        if given.setdefault(name, value) != value:
            raise UserError(f"argument {name!r} is given twice, with different values.")
    return given


def resolve(given: Mapping[str, object]) -> dict[str, Any]:
    """Every argument's value: those given, checked and in their types, over the defaults."""
    arguments = {name: argument.default for name, argument in ARGUMENTS.items()}
    arguments |= {name: typed(name, value) for name, value in given.items()}
    # A shell leaves the ~ in `config:=~/cell.yaml` as it is.
    for name in ("config", "checkpoint"):
        arguments[name] = os.path.expanduser(str(arguments[name]))  # noqa: PTH111 (keeps "")
    check_namespace(str(arguments["namespace"]))
    changed = {name for name in given if arguments[name] != ARGUMENTS[name].default}
    if arguments["replay"]:
        if foreign := changed.difference(REPLAY_ARGUMENTS):
            raise unknown("argument of a replay", min(foreign), REPLAY_ARGUMENTS[1:])
        # Apart from a live graph, whose stages would take its ticks for their own.
        arguments["namespace"] = f"{str(arguments['namespace']).rstrip('/')}/replay"
    elif misplaced := changed & {"bag", "rate"}:
        raise UserError(f"{min(misplaced)}:= needs replay.launch.py, or replay:=true.")
    if arguments["driver"] != "sim":
        for name, argument in ARGUMENTS.items():
            if argument.sim_only and arguments[name] != argument.default:
                raise UserError(f"{name}:={given[name]} needs driver:=sim.")
        if not given.get("policy"):
            raise UserError("on hardware the policy has no default: give policy:=NAME.")
        if arguments["method"] == "oracle":
            raise UserError("method 'oracle' is told the true fault, so it needs driver:=sim.")
    elif arguments["robot_ip"]:
        raise UserError("robot_ip needs driver:=libfranka (FR3) or driver:=panda.")
    return arguments


def typed(name: str, value: object) -> Any:
    """One argument's value, from text or from a node parameter."""
    if name not in ARGUMENTS:
        raise unknown("argument", name, ARGUMENTS)
    argument, text = ARGUMENTS[name], str(value)
    kind = type(argument.default)
    if kind is bool:
        if text.lower() not in ("true", "false"):
            raise UserError(f"{name} must be true or false (got {text!r}).")
        return text.lower() == "true"
    if kind is str:
        if argument.choices and text not in argument.choices:
            raise unknown(name, text, argument.choices)
        return text
    lowest, highest = argument.bounds or (-math.inf, math.inf)
    try:
        number: Any = kind(text)
    except ValueError:
        number = math.nan
    if not lowest <= number <= highest:
        what = "a whole number" if kind is int else "a number"
        raise UserError(f"{name} must be {what} from {lowest} to {highest} (got {text!r}).")
    return number


def check_namespace(namespace: str) -> None:
    if not _NAMESPACE.fullmatch(namespace) or len(namespace) > 200:
        raise UserError(
            f"{namespace!r} is no ROS namespace. Use letters, digits and _, as in /cell_1/left."
        )


def nodes(arguments: Arguments) -> list[NodeSpec]:
    allowed = [node for node in NODES if not arguments["replay"] or node.name in REPLAY_NODES]
    return [node for node in allowed if node.when(arguments)]


def parameter_flags(node: NodeSpec, arguments: Arguments) -> list[str]:
    """The node's parameters as ROS arguments. JSON keeps text such as `1e3` or `a: b` as text."""
    values = {name: json.dumps(arguments[name], ensure_ascii=False) for name in node.parameters}
    flags = [word for name, value in values.items() for word in ("-p", f"{name}:={value}")]
    topic = joint_states_topic(arguments)
    return flags + ["-r", f"joint_states:={topic}"] * (topic != "joint_states")


def joint_states_topic(arguments: Arguments) -> str:
    # franka_bringup has a publisher of its own on the usual name, which outlives its driver.
    return "capable/joint_states" if arguments["driver"] == "franka_ros2" else "joint_states"


def environment(arguments: Arguments) -> dict[str, str]:
    """What each node's process gets on top of its parent's environment."""
    return {
        DISCOVERY_VARIABLE: arguments["discovery"],
        # The matrices are tiny: BLAS threads would only spin.
        "OPENBLAS_NUM_THREADS": "1",
        "ORT_DISABLE_TELEMETRY": "1",
    }


def ends_graph(name: str, status: int) -> bool:
    """Whether a node's exit ends the others. Without a stage the driver lives on, and holds."""
    return name in ("driver", "replay_history") or status == 2
