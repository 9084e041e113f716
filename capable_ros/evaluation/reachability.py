"""Marks each task and fault as within the impaired arm's reach or not.

A task asks for the poses at which the policy, on a healthy arm, closes or opens the gripper, and
for the one at which it succeeds. The verdict is the majority's, over a few such episodes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from capable_ros.evaluation.episode_log import Row
from capable_ros.evaluation.reach import Reach, impaired_limits, restricts
from capable_ros.evaluation.trace import REFERENCE_EPISODES, Key, Trace
from capable_ros.robot.faults import HEALTHY, Fault, parse_faults
from capable_ros.robot.settings import Config
from capable_ros.sim.state import Start
from capable_ros.sim.tasks import Task, parse_task

Reachable = dict[str, dict[str, bool]]  # by fault and task


def reachability(folder: Path, rows: Sequence[Row], config: Config) -> Reachable:
    """Leaves out a task without a traced healthy success: nothing says what it asks for."""
    references = defaultdict(list)
    for row in rows:
        key = Key.of(row)
        if key.fault == HEALTHY and row["success"] and key.trace_path(folder).exists():
            references[key.task].append(key)
    if not references:
        return {}
    from capable_ros.sim.simulator import simulated_arm

    reach = Reach(simulated_arm(), config)
    faults = {text: parse_faults(text) for text in {row["fault"] for row in rows} - {HEALTHY}}
    marks: Reachable = {text: {} for text in sorted(faults)}
    for task, keys in sorted(references.items()):
        keys = sorted([key for key in keys if key.method == "none"] or keys)[:REFERENCE_EPISODES]
        traces = [Trace.load(key.trace_path(folder)) for key in keys]
        for text, fault in faults.items():
            votes = (within_reach(reach, parse_task(task), trace, fault) for trace in traces)
            marks[text][task] = _majority(votes, len(traces))
    return marks


def within_reach(reach: Reach, task: Task, healthy: Trace, faults: Sequence[Fault]) -> bool:
    """Whether the arm can take each key pose of `healthy`, with the faults that act by then."""
    from capable_ros.sim.faults import draw_onsets

    drawn = draw_onsets(faults, Start(task, *healthy.start.tolist()))
    changes = np.flatnonzero(np.diff(healthy.gripper > 0)) + 1
    for tick in (*changes, len(healthy.gripper)):
        acting = [(f, healthy.q[f.onset]) for f in drawn if f.onset < tick and restricts(f)]
        if acting and reach.search(healthy.q[tick], impaired_limits(reach.arm, acting)) is None:
            return False
    return True


def _majority(votes: Iterable[bool], count: int) -> bool:
    """Stops at the deciding vote, since a search that fails is slow. A tie is a yes."""
    yes = no = 0
    for vote in votes:
        yes, no = yes + vote, no + (not vote)
        if 2 * yes >= count or 2 * no > count:
            break
    return 2 * yes >= count
