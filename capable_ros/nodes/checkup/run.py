"""All the checks, in the order in which a user would fix them."""

import os
import resource
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from capable_ros.control.history import History
from capable_ros.control.methods import LEARNED
from capable_ros.nodes.checkup.finding import Finding, attempt
from capable_ros.nodes.checkup.inference import check_images, check_inference
from capable_ros.nodes.checkup.sensors import Sensors
from capable_ros.nodes.client import GraphClient
from capable_ros.nodes.graph import Arguments, joint_states_topic
from capable_ros.nodes.method_stage import make_method
from capable_ros.nodes.policy_checks import observable_policy
from capable_ros.nodes.processes import preflight
from capable_ros.policies.base import Observation, Policy
from capable_ros.policies.settings import CameraSettings
from capable_ros.robot.action_space import ActionSpace
from capable_ros.robot.arm import Arm
from capable_ros.robot.settings import Config
from capable_ros.robot.types import ArmState
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import parse_task

REALTIME_FLAG = Path("/sys/kernel/realtime")  # the file that libfranka reads
_TRIAL_INSTRUCTION = "pick up the object"


def checkup(arguments: Arguments, config: Config, out: Path, seconds: float) -> Iterator[Finding]:
    """A cause that two checks run into is reported once."""
    said = set()
    for subject, check in (
        ("checkpoint", lambda: _checkpoint(arguments, config)),
        ("arguments", lambda: _arguments(arguments)),
        ("kernel", lambda: _kernel(arguments)),
        ("policy", lambda: _policy(arguments, config, out, seconds)),
    ):
        for finding in attempt(subject, check):
            if finding.text not in said:
                said.add(finding.text)
                yield finding


def _checkpoint(arguments: Arguments, config: Config) -> Iterator[Finding]:
    method, arm = make_method(arguments["method"], arguments, config), Arm.load()
    if method.name in LEARNED:
        method.estimator(arm), method.residual(arm)
        source = method.checkpoint or "the shipped folder"
        yield Finding("ok", "checkpoint", f"{method.name} loads from {source}")


def _arguments(arguments: Arguments) -> Iterator[Finding]:
    preflight(arguments, probe=False)
    yield Finding("ok", "arguments", "every node accepts the arguments and the config")


def _kernel(arguments: Arguments) -> Iterator[Finding]:
    if arguments["driver"] not in ("libfranka", "panda"):  # no 1 kHz loop of ours
        return
    if REALTIME_FLAG.is_file() and REALTIME_FLAG.read_text().strip() == "1":
        yield Finding("ok", "kernel", "PREEMPT_RT")
    else:
        advice = "Late packets can trip a reflex: boot a PREEMPT_RT kernel."
        yield Finding("warn", "kernel", f"not a real-time kernel\n{advice}")
    if os.geteuid() and not resource.getrlimit(resource.RLIMIT_RTPRIO)[0]:
        advice = "Grant it `rtprio 99` in /etc/security/limits.conf, and log in again."
        yield Finding("warn", "priority", f"this user may not run real-time threads\n{advice}")


def _policy(arguments: Arguments, config: Config, out: Path, seconds: float) -> Iterator[Finding]:
    start = Start(parse_task(arguments["task"]), arguments["start_state"], arguments["seed"])
    simulated, space = arguments["driver"] == "sim", config.get(ActionSpace)
    with closing(
        observable_policy(arguments["policy"], config, start if simulated else None)
    ) as policy:
        if simulated:
            observation, speed_scale = _simulated(policy, config, start, arguments), 1.0
            if policy.cameras and not arguments["lockstep"]:
                yield _rendering(policy, observation, space)
        else:
            with GraphClient(arguments["namespace"], arguments["discovery"]) as client:
                sensors = Sensors(
                    client,
                    policy.cameras,
                    config.get(CameraSettings),
                    joint_states_topic(arguments),
                )
                sensors.listen(seconds)
                yield from sensors.findings(space.rate, arguments["discovery"])
            observation, speed_scale = _sensed(sensors, space, arguments), sensors.speed_scale
        if blind := [name for name in policy.cameras if name not in observation.images]:
            yield from attempt("server", lambda: _blind(policy, observation, blind))
            return
        yield from attempt("image", lambda: check_images(policy, observation, out))
        yield from attempt(
            "inference", lambda: check_inference(policy, observation, space, speed_scale)
        )


def _blind(policy: Policy, observation: Observation, missing: list[str]) -> Iterator[Finding]:
    """Tries the server even so, that one run may show all there is to fix."""
    black = dict.fromkeys(missing, np.zeros((2160, 3840, 3), np.uint8))
    policy.infer(replace(observation, images={**observation.images, **black}))
    yield Finding(
        "ok", "server", f"{policy.name} answers; it was sent black for {', '.join(missing)}"
    )


def _simulated(policy: Policy, config: Config, start: Start, arguments: Arguments) -> Observation:
    from capable_ros.sim.cameras import render
    from capable_ros.sim.scene import load_scene
    from capable_ros.sim.simulator import Simulator

    simulator = Simulator(load_scene(start.task), config)
    snapshot = History(simulator.arm, config.get(ActionSpace).period).step(simulator.reset(start))
    scene, state = simulator.scene, simulator.scene_state()
    images = render(state, policy.cameras) if policy.cameras else {}
    instruction = arguments["instruction"] or scene.instruction
    return Observation(snapshot, instruction, scene.base_position, images, state)


def _rendering(policy: Policy, observation: Observation, space: ActionSpace) -> Finding:
    from capable_ros.sim.cameras import render

    assert observation.scene is not None
    began = time.monotonic()
    render(observation.scene, policy.cameras)
    seconds = time.monotonic() - began
    took = f"{1000 * seconds:.0f} ms, which adds to each inference"
    if seconds > space.period:
        return Finding("warn", "rendering", f"{took}\nRender on a GPU, or give lockstep:=true.")
    return Finding("ok", "rendering", took)


def _sensed(sensors: Sensors, space: ActionSpace, arguments: Arguments) -> Observation:
    at_home = ArmState(sensors.arm.home, np.zeros_like(sensors.arm.home), np.zeros(2))
    snapshot = History(sensors.arm, space.period).step(sensors.state or at_home)
    instruction = arguments["instruction"] or _TRIAL_INSTRUCTION
    return Observation(snapshot, instruction, images=sensors.pictures)
