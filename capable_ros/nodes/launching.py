"""The graph as launch_ros actions. Only the launch files import this."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from capable_ros.nodes import graph
from capable_ros.robot.errors import UserError
from launch import LaunchDescription

PACKAGE = "capable_ros"


def describe(file: str, fixed: Mapping[str, str] | None = None) -> LaunchDescription:
    """The description for the launch file `file`, whose `fixed` arguments users cannot change."""
    fixed = fixed or {}
    # `policy` is left empty, so that a default is told apart from a choice.
    defaults = {name: str(argument.default) for name, argument in graph.ARGUMENTS.items()}
    defaults = {
        name: text for name, text in (defaults | {"policy": ""}).items() if name not in fixed
    }

    if "replay" in fixed:
        defaults = {name: defaults[name] for name in defaults if name in graph.REPLAY_ARGUMENTS}

    def actions(context: Any) -> list[Node]:
        given = {name: context.launch_configurations[name] for name in defaults}
        given = {name: value for name, value in given.items() if value != defaults[name]}
        try:
            # An including file's own arguments are not ours to judge.
            if any(Path(word).name == Path(file).name for word in sys.argv):
                given = graph.split_arguments(context.argv) | given
            if clash := given.keys() & fixed.keys():
                raise UserError(f"{Path(file).name} has no argument {min(clash)!r}.")
            given |= fixed
            arguments = graph.resolve(given)
            _preflight(context, given)
        except UserError as error:
            raise RuntimeError(str(error)) from None
        return [_node(spec, arguments) for spec in graph.nodes(arguments)]

    declared = [
        DeclareLaunchArgument(
            name, default_value=text, description=graph.ARGUMENTS[name].description
        )
        for name, text in defaults.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=actions)])


def _preflight(context: Any, given: Mapping[str, str]) -> None:
    """The checks need the nodes' libraries, which the Python of `ros2` may lack."""
    capable = ExecutableInPackage("capable", PACKAGE).perform(context)
    words = [f"{name}:={value}" for name, value in given.items()]
    check = subprocess.run([capable, "up", "--check", *words], capture_output=True, text=True)
    if check.returncode:
        raise UserError(check.stderr.strip().removeprefix("error: "))


def _node(spec: graph.NodeSpec, arguments: graph.Arguments) -> Node:
    def on_exit(event: Any, context: Any) -> Shutdown | None:
        if not context.is_shutdown and graph.ends_graph(spec.name, event.returncode):
            return Shutdown(reason=f"{spec.name} ended")
        return None

    return Node(
        package=PACKAGE,
        executable=spec.module,
        name=spec.name,
        namespace=arguments["namespace"] or None,
        ros_arguments=graph.parameter_flags(spec, arguments) or None,
        additional_env=graph.environment(arguments),
        output="screen",
        on_exit=on_exit,
        sigterm_timeout="30",
    )
