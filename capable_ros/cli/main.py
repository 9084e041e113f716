"""Dispatches to one module a command, importing only that one."""

import importlib
import os
import sys
from collections.abc import Sequence

from capable_ros.robot.errors import UserError, unknown

# Command: its module in this package, which has `main(arguments) -> int`, and a summary.
COMMANDS = {
    "demo": ("demo", "run one episode with a locked joint, without and with recovery"),
    "up": ("up", "run the ROS graph, with the launch file's arguments"),
    "doctor": ("doctor", "check a set-up before anything moves"),
    "start": ("start", "start an episode in the running graph"),
    "stop": ("stop", "end the episode, and hold the arm"),
    "home": ("home", "move the arm home, respecting locks"),
    "release": ("release", "open the hand while the arm holds"),
    "recover": ("recover", "clear a real arm's reflex"),
    "reset": ("reset", "set up the next episode"),
    "instruct": ("instruct", "change the policy's instruction"),
    "lock": ("lock", "lock a joint in the running graph"),
    "unlock": ("unlock", "release a locked joint"),
    "soak": ("soak", "disturb the simulated graph for half an hour, and check that it stays safe"),
    "trial": ("trial", "run the paper's hardware protocol, and record each verdict"),
    "eval": ("evaluate", "evaluate methods under faults on LIBERO"),
    "bag": ("bag", "record or play a bag, or find the impaired joints in one"),
    "screen": ("screen", "find the task pool for a policy"),
    "report": ("report", "summarise an evaluation or trials, finished or not"),
    "reach": ("reach", "draw what an impaired arm can still reach"),
    "train": ("train", "train a residual policy, or a sweep of them"),
    "clone": ("clone", "clone the scripted policy into a network"),
    "pretrain": ("pretrain", "pre-train the capability encoder"),
}
# Modules that the robot's computer may lack, and the extra that brings each.
EXTRA_OF = {"mujoco": "sim", "imageio_ffmpeg": "sim", "torch": "train"}


def usage() -> str:
    lines = [f"  {name:<10}{summary}" for name, (_, summary) in COMMANDS.items()]
    return "\n".join(["usage: capable COMMAND [--help]", "", *lines])


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments or arguments[0] in ("-h", "--help"):
        print(usage())
        return 0
    # The matrices are tiny: BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if arguments[0] not in COMMANDS:
            raise unknown("command", arguments[0], COMMANDS)
        module = importlib.import_module(f"capable_ros.cli.{COMMANDS[arguments[0]][0]}")
        return int(module.main(arguments[1:]))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        if error.name not in EXTRA_OF:
            raise
        remedy = f"run `make setup`, or install capable_ros[{EXTRA_OF[error.name]}]"
        print(f"error: this command needs {error.name}: {remedy}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
