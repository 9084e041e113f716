"""Films traced episodes side by side, from their stored states: nothing is simulated again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image, ImageDraw

from capable_ros.evaluation.episode_log import Row
from capable_ros.evaluation.plan import Plan
from capable_ros.evaluation.report import comparisons, label
from capable_ros.evaluation.trace import Key, Trace
from capable_ros.robot.action_space import ActionSpace
from capable_ros.sim.cameras import RESOLUTION, render
from capable_ros.sim.state import SceneState, Start
from capable_ros.sim.tasks import parse_task

_EVERY = 2  # ticks a frame, since software rendering is slow
_CAPTION = 32  # pixels


def write_videos(plan: Plan, folder: Path, rows: Sequence[Row]) -> Iterator[Path]:
    """One for each of the plan's shown episodes and faults."""
    for (task, episode, fault), compared in comparisons(folder, rows).items():
        if (parse_task(task), episode) in plan.shown and fault in plan.faults:
            yield _write_video(folder, compared, plan.config.get(ActionSpace).rate)


def _write_video(folder: Path, rows: Sequence[Row], rate: float) -> Path:
    """One panel for each of `rows`, which share a start and a fault. It plays in real time."""
    key = Key.of(rows[0])
    name = re.sub(r"[^\w.=+@-]", "_", f"{key.task}-{key.episode}-{key.fault}")
    path = folder / "videos" / f"{name}.mp4"
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(".partial.mp4")
    traces = [Trace.load(Key.of(row).trace_path(folder)) for row in rows]
    frame = Image.new("RGB", (RESOLUTION * len(rows), RESOLUTION + _CAPTION), "white")
    for panel, row in enumerate(rows):
        caption = f"{key.fault}\n{label(row)}"
        ImageDraw.Draw(frame).text((panel * RESOLUTION + 4, 1), caption, "black", font_size=12)
    start = Start(parse_task(key.task), *traces[0].start.tolist())
    frames = imageio_ffmpeg.write_frames(str(partial.resolve()), frame.size, fps=rate / _EVERY)
    with closing(frames):
        frames.send(None)
        for tick in range(0, max(len(trace.qpos) for trace in traces) + _EVERY - 1, _EVERY):
            for panel, trace in enumerate(traces):
                # An episode that has ended keeps its last picture.
                if tick < len(trace.qpos) + _EVERY - 1:
                    qpos = trace.qpos[min(tick, len(trace.qpos) - 1)].astype(np.float64)
                    state = SceneState(start, qpos, trace.fixtures, ())
                    picture = Image.fromarray(render(state, ["agentview"])["agentview"])
                    frame.paste(picture, (panel * RESOLUTION, _CAPTION))
            frames.send(frame.tobytes())
    return partial.replace(path)
