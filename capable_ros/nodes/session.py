"""Joining ROS: whether it is there, and how far this process can be seen."""

import importlib.util
import os
from typing import Any

from capable_ros.robot.errors import UserError, unknown

DISCOVERY = ("localhost", "subnet")
DISCOVERY_VARIABLE = "CAPABLE_DISCOVERY"


def require_ros() -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise UserError(
            "this command needs ROS 2, and rclpy is not found. Source ROS 2 Humble, Jazzy or "
            "Kilted, or run `make setup` in a checkout, which installs it into .venv."
        )
    # In a checkout's root the source folder passes for a package, so ask for what is generated.
    messages = importlib.util.find_spec("capable_msgs")
    if messages is None or messages.origin is None:
        raise UserError(
            "this command needs capable_msgs, which is not built. Build it with colcon and "
            "source the workspace, or run `make setup` in a checkout."
        )


def discovery_environment(discovery: str, distribution: str) -> dict[str, str]:
    """The variables that confine ROS to this machine, or open it to the subnet."""
    if discovery not in DISCOVERY:
        raise unknown("discovery", discovery, DISCOVERY)
    local = discovery == "localhost"
    # Humble knows only this variable. Later distributions warn about it, and obey it if it is 1.
    if distribution == "humble":
        return {"ROS_LOCALHOST_ONLY": str(int(local))}
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": discovery.upper()}
    return variables | ({"ROS_STATIC_PEERS": ""} if local else {"ROS_LOCALHOST_ONLY": ""})


def open_context(
    arguments: list[str], discovery: str | None = None, domain: int | None = None
) -> Any:
    """A new rclpy context. Sourcing ROS opens discovery to the subnet, so that is not a choice."""
    require_ros()
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    discovery = discovery or os.environ.get(DISCOVERY_VARIABLE, DISCOVERY[0])
    os.environ.update(discovery_environment(discovery, os.environ.get("ROS_DISTRO", "")))
    context = rclpy.Context()
    no_handlers = SignalHandlerOptions.NO
    try:
        rclpy.init(
            args=arguments, context=context, domain_id=domain, signal_handler_options=no_handlers
        )
    except RuntimeError as error:
        raise UserError(f"ROS did not start: {str(error).split(', at ')[0]}") from None
    return context
