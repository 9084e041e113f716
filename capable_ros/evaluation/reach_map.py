"""Draws what an impaired arm can still reach, in three planes through its tool."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from capable_ros.evaluation.reach import Reach, impaired_limits
from capable_ros.robot.faults import Fault
from capable_ros.robot.types import Array

SPACING = 0.04  # m
_CELLS = 50  # each way from the tool: farther than the arm's whole span
_PLANES = {"from above": (0, 1), "from the side": (0, 2), "from the front": (1, 2)}
_LOST, _KEPT = "#f3c9a5", "#0072b2"


@dataclass(frozen=True)
class Plane:
    name: str
    axes: tuple[int, int]
    points: Array  # (rows, columns, 3), with the tool in the middle
    healthy: NDArray[np.bool_]  # (rows, columns)
    impaired: NDArray[np.bool_]

    @property
    def share(self) -> float:
        """Of the healthy arm's area."""
        return float((self.healthy & self.impaired).sum() / max(1, self.healthy.sum()))


def reach_planes(reach: Reach, q: Array, faults: Sequence[Fault]) -> list[Plane]:
    """For faults that set in at the pose `q`."""
    healthy = impaired_limits(reach.arm, [])
    impaired = impaired_limits(reach.arm, [(fault, q) for fault in faults])
    offsets, planes = SPACING * np.arange(-_CELLS, _CELLS + 1), []
    for name, (across, up) in _PLANES.items():
        points = np.tile(reach.target(q)[0], (len(offsets), len(offsets), 1))
        points[..., across] += offsets
        points[..., up] += offsets[:, None]
        floods = reach.flood(q, healthy, points), reach.flood(q, impaired, points)
        planes.append(Plane(name, (across, up), points, *floods))
    return planes


def reach_figure(planes: Sequence[Plane], title: str) -> Figure:
    figure = Figure(figsize=(13, 5), layout="constrained")
    figure.suptitle(title)
    colours = ListedColormap(["white", _LOST, _KEPT])
    for plot, plane in zip(figure.subplots(1, len(planes)), planes, strict=True):
        x, y = (plane.points[..., axis] for axis in plane.axes)
        levels = np.where(plane.impaired, 2, plane.healthy)
        plot.pcolormesh(x, y, levels, cmap=colours, vmin=0, vmax=2)
        tool = plot.scatter(x[_CELLS, _CELLS], y[_CELLS, _CELLS], c="white", ec="k", label="tool")
        base = plot.scatter(0, 0, c="k", marker="s", label="base")
        across, up = ("xyz"[axis] for axis in plane.axes)
        plot.set(xlabel=f"{across} (m)", ylabel=f"{up} (m)", aspect="equal", xlim=(-1.1, 1.1))
        plot.set(ylim=(-0.5, 1.4) if up == "z" else (-1.1, 1.1))
        plot.set_title(f"{plane.name}: {plane.share:.0%} left")
    areas = [Patch(color=_KEPT, label="still in reach"), Patch(color=_LOST, label="lost")]
    figure.legend(handles=[*areas, tool, base], loc="outside lower center", ncols=4, frameon=False)
    return figure
