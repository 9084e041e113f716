"""Runs one job. A process keeps its policy, and its scene until the task changes."""

import gc
import random
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from multiprocessing.util import Finalize
from typing import Any

import numpy as np

from capable_ros.evaluation.episode import Episode, Loop
from capable_ros.evaluation.folder import difference
from capable_ros.evaluation.identity import installed_identity, method_identities
from capable_ros.evaluation.measures import measure, path_error_mm, tool_path
from capable_ros.evaluation.plan import Job
from capable_ros.evaluation.trace import Trace
from capable_ros.policies.base import Policy
from capable_ros.policies.recorded import RecordedPolicy
from capable_ros.policies.registry import SERVERS, make_policy
from capable_ros.robot.errors import UserError
from capable_ros.robot.faults import parse_faults
from capable_ros.sim.osc import OscSimulator
from capable_ros.sim.scene import Scene, load_scene
from capable_ros.sim.simulator import Simulator
from capable_ros.sim.state import SceneState


@dataclass
class _Kept:
    """What a process keeps between the jobs of one run."""

    run: str = ""
    policy: Policy | None = None
    simulator: Simulator | OscSimulator | None = None
    loops: dict[tuple[str, str], Loop] = field(default_factory=dict)


_kept = _Kept()


def run_job(
    run: str, identity: Mapping[str, Any], job: Job
) -> tuple[dict[str, object], Trace | None]:
    """The episode's row, and its trace if the job asks for one. `identity` is the folder's."""
    global _kept
    if _kept.run != run:  # a cluster's workers outlive a run
        _kept = _Kept(run)
    loop, recording = _loop(job, identity), job.recording
    states: list[SceneState] = []

    def watch() -> None:
        if job.traced:
            states.append(loop.simulator.scene_state())

    with _policy(job) as policy:
        # A policy that samples meets the same draws under every method, on every worker.
        seed = zlib.crc32(repr((job.start.seed, job.key.task, job.key.episode)).encode())
        random.seed(seed), np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)
        episode = loop.run(policy, job.start, parse_faults(job.key.fault), watch)
    row = job.key._asdict() | measure(episode, job.key.method)
    if recording:
        row["upstream_success"] = recording.upstream_success
        if recording.path is not None:
            path = tool_path(episode)[1:] + loop.simulator.scene.base_position
            row["path_error_mm"] = path_error_mm(path, recording.path)
    return row, _trace(episode, states) if states else None


@contextmanager
def _policy(job: Job) -> Iterator[Policy]:
    config = job.method.config
    if job.recording:
        yield RecordedPolicy(job.recording)
    elif job.policy.partition(":")[0] in SERVERS:  # the start decides which server is asked
        with closing(make_policy(job.policy, config, job.start)) as client:
            yield client
    else:
        if _kept.policy is None:
            _kept.policy = make_policy(job.policy, config, job.start)
            Finalize(_kept, _kept.policy.close, exitpriority=0)  # workers skip atexit
        yield _kept.policy


def _loop(job: Job, identity: Mapping[str, Any]) -> Loop:
    task, config = job.start.task, job.method.config
    if _kept.simulator is None or _kept.simulator.scene.task != task:
        _kept.simulator, _kept.loops = None, {}
        gc.collect()  # an old scene is a cycle, whose MuJoCo memory the collector does not see
        _kept.simulator = (
            OscSimulator(Scene(task, servo=False), config)
            if job.controller == "osc"
            else Simulator(load_scene(task), config)
        )
    name = (job.key.method, job.key.checkpoint)
    if name not in _kept.loops:
        # A cluster's worker may have another installation, and weights may be replaced mid-run.
        here = installed_identity(config) | method_identities({name: job.method})
        if change := difference(identity, here):
            raise UserError(
                f"a worker's files differ from those that the run began with: {change}."
            )
        _kept.loops[name] = Loop(_kept.simulator, job.method)
    return _kept.loops[name]


def _trace(episode: Episode, states: list[SceneState]) -> Trace:
    ticks, start = episode.ticks, states[0].start
    return Trace(
        q=np.array([tick.snapshot.q for tick in ticks] + [episode.final.q]),
        position=tool_path(episode),
        qpos=np.array([state.qpos for state in states], dtype=np.float32),
        gripper=np.array([tick.action.proposed[6] for tick in ticks]),
        capability=np.array([tick.estimate.capability for tick in ticks], dtype=np.float32),
        fixtures=states[0].fixtures,
        start=np.array([start.index, start.seed]),
    )
