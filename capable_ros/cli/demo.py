"""`capable demo`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from capable_ros.cli.arguments import parse
from capable_ros.evaluation.folder import output_folder, write_json
from capable_ros.networks.atomic import write_atomically
from capable_ros.nodes.graph import resolve
from capable_ros.nodes.processes import preflight
from capable_ros.robot.joints import JOINTS, parse_joint

FORMAT = 1


@dataclass(frozen=True)
class Demo:
    """Runs one LIBERO episode through the ROS graph: healthy, then with a joint locked, without
    and with recovery. The policy is the scripted stand-in. Exits 1 if the recovery fails."""

    out: Path = Path("out/demo")
    """Where demo.png, demo.json and the nodes' log go."""
    joint: str = "joint3"
    """The joint to lock."""
    task: str = "libero_object:0"
    """One on which this lock defeats the policy. On some others it only slows it down."""
    start_state: int = 0
    method: str = "capable"
    """The recovery method."""
    viewer: bool = False
    """Watch in a window, in real time."""


def main(arguments: Sequence[str]) -> int:
    options = parse(Demo, "demo", arguments)
    joint = JOINTS[parse_joint(options.joint)]
    shared = ("task", "start_state", "method", "viewer")
    given = {name: getattr(options, name) for name in shared}
    values = resolve(given | {"lockstep": not options.viewer})
    preflight(values)
    from capable_ros.evaluation.demo_plot import draw
    from capable_ros.nodes.demonstration import demonstration

    title = f"{options.task}, start state {options.start_state}, scripted stand-in policy"
    runs = []
    with output_folder(options.out, "demo", {}) as out:
        print(f"Starting the ROS graph on {title}.", flush=True)
        with demonstration(values, out / "nodes.log") as play:
            for method, locked in (("none", None), ("none", joint), (options.method, joint)):
                runs.append(play(method, locked))
                print(f"  {runs[-1]}", flush=True)
        results = [
            {"method": r.method, "locked": r.locked, "success": r.success, "steps": len(r.path)}
            for r in runs
        ]
        write_json(out / "demo.json", {"format": FORMAT, **given, "runs": results})
        write_atomically(out / "demo.png", draw(title, runs))
    print(f"Paths and capabilities: {out / 'demo.png'}")
    return int(not runs[-1].success)
