"""The demo's picture: the tool's paths, and each joint's estimated capability."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure

from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

_COLOURS = ("#999999", "#D55E00", "#0072B2")  # healthy, without and with recovery
_VIEWS = (("From above", 0, 1), ("From the side", 0, 2))


@dataclass(frozen=True)
class Run:
    method: str
    locked: str | None
    success: bool
    path: Array  # (ticks, 3) of the tool, in the base frame
    capability: Array  # (ticks, 7, 2)

    def __str__(self) -> str:
        arm = f"{self.locked} locked" if self.locked else "healthy arm"
        verdict = "succeeded" if self.success else "failed"
        return f"{arm}, method {self.method}: {verdict} after {len(self.path)} ticks"


def draw(title: str, runs: Sequence[Run]) -> bytes:
    """A PNG of the runs, with the capabilities of the last one."""
    figure = Figure(figsize=(12, 8), layout="constrained")
    figure.suptitle(title, wrap=True, parse_math=False)
    grid = figure.add_gridspec(2, 1, height_ratios=(2.3, 1))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for plot, (name, across, up) in zip(top.subplots(1, 2), _VIEWS, strict=True):
        for run, colour in zip(runs, _COLOURS, strict=True):
            x, y = run.path[:, across], run.path[:, up]
            width = 1.8 if run.locked else 6.0
            plot.plot(
                x, y, color=colour, linewidth=width, alpha=1 if run.locked else 0.5, label=run
            )
            plot.plot(x[-1], y[-1], "o" if run.success else "X", color=colour, markersize=9)
        plot.annotate("start", (x[0], y[0]), xytext=(-30, -4), textcoords="offset points")
        plot.set(title=name, xlabel=f"{'xyz'[across]} (m)", ylabel=f"{'xyz'[up]} (m)")
        plot.margins(0.1)
        plot.set_aspect("equal", adjustable="datalim")
    top.legend(*plot.get_legend_handles_labels(), loc="outside lower center", frameon=False)

    last = runs[-1]
    bottom.suptitle(f"Estimated capability ({last.method}): 1 is healthy, 0 is stuck")
    plots = bottom.subplots(1, DOF, sharey=True)
    for joint, plot in enumerate(plots):
        down, up = last.capability[:, joint].T
        plot.plot(up, color=_COLOURS[-1], label="positive direction")
        plot.plot(down, "--", color="#56B4E9", label="negative direction")
        plot.set(title=JOINTS[joint], xlabel="tick", ylim=(-0.05, 1.08))
    bottom.legend(
        *plot.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
