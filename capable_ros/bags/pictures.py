"""The figures of one trace."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from capable_ros.bags.findings import last_row
from capable_ros.bags.trace import Trace
from capable_ros.robot.joints import DOF, JOINTS
from capable_ros.robot.types import Array

_COLUMNS = 1500  # points drawn, at most
_LONGEST_GAP = 5.0  # s; a longer one is drawn at this length
_BAND = 0.75  # of a joint's row, for capability 0 to 1
_NEGATIVE, _POSITIVE, _IMPAIRED, _LEFT_OUT = "#1f6fb4", "#e08214", "#d7301f", "#9aa3ad"


def capability_figure(trace: Trace) -> Figure:
    figure = Figure(figsize=(10.5, 4.2))
    axes = figure.add_axes((0.07, 0.11, 0.91, 0.8))
    x = _time_axis(axes, trace.time)
    starts = _bins(len(x))
    # The lowest of each bin, so that a short loss still shows in a long bag.
    lowest = np.minimum.reduceat(trace.capability, starts).clip(0, 1)
    floors = DOF - 1.0 - np.arange(DOF)
    left_out = ~np.logical_or.reduceat(trace.trusted, starts)
    left_out[:-1] |= left_out[1:]
    axes.fill_between(x[starts], -0.15, DOF, where=left_out, color=_LEFT_OUT, alpha=0.3, lw=0)
    axes.hlines(floors, x[0], x[-1], color=_LEFT_OUT, lw=0.5)
    for direction, colour in enumerate((_NEGATIVE, _POSITIVE)):
        heights = floors + _BAND * lowest[:, :, direction]
        lines = axes.step(x[starts], heights, where="post", color=colour, lw=2 - direction)
        lines[0].set_label(f"{('negative', 'positive')[direction]} direction")
    for joint, floor in enumerate(floors):
        found = [each for each in trace.impairments if each.joint == joint]
        spans = [(x[int(e.start)], x[last_row(trace, e)] - x[int(e.start)]) for e in found]
        label = "impaired" if joint == 0 else None
        axes.broken_barh(spans, (floor, _BAND), color=_IMPAIRED, alpha=0.25, label=label)
    if trace.injections:
        rows = [(floors[e.fault.joint] - 0.08, x[e.first], x[e.last]) for e in trace.injections]
        axes.hlines(*np.transpose(rows), color="black", lw=2.5, label="injected fault")
    axes.set_yticks(floors + _BAND / 2, JOINTS)
    axes.set_ylim(-0.15, DOF - 0.1)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False)
    return figure


def latent_figure(trace: Trace) -> Figure | None:
    """The latent over time, and on its two main axes. None for an estimator that has none."""
    rows = _bins(len(trace.time))
    latent = trace.latent[rows] - trace.latent[rows].mean(axis=0)
    if latent.shape[1] < 2 or not np.ptp(latent, axis=0).any():
        return None
    figure = Figure(figsize=(10.5, 3.4))
    over_time = figure.add_axes((0.07, 0.14, 0.56, 0.78), ylabel="component, less its mean")
    x = _time_axis(over_time, trace.time)
    shown = np.searchsorted(x[rows], np.linspace(x[0], x[-1], 800), side="right") - 1
    scale = float(np.quantile(np.abs(latent), 0.99) or np.abs(latent).max())
    over_time.imshow(
        latent[shown].T,
        extent=(x[0], x[-1], latent.shape[1], 0),
        aspect="auto",
        cmap="RdBu_r",
        vmin=-scale,
        vmax=scale,
        interpolation="nearest",
    )
    points = latent @ np.linalg.eigh(latent.T @ latent)[1][:, [-1, -2]]
    impaired = np.full(len(trace.time), -1)
    for found in trace.impairments:
        impaired[int(found.start) : last_row(trace, found) + 1] = found.joint
    plane = figure.add_axes((0.68, 0.14, 0.3, 0.78), xticks=[], yticks=[])
    plane.set_xlabel("first two principal components")
    for joint in np.unique(impaired[rows]):
        label = f"{JOINTS[joint]} impaired" if joint >= 0 else "none impaired"
        colour = f"C{joint}" if joint >= 0 else _LEFT_OUT
        plane.plot(*points[impaired[rows] == joint].T, ".", ms=4, color=colour, label=label)
    plane.legend(loc="best", fontsize=8)
    return figure


def _bins(count: int) -> np.ndarray:
    return np.arange(0, count, -(-count // _COLUMNS))


def _time_axis(axes: Axes, time: Array) -> Array:
    """Where to draw each tick."""
    x = time[0] + np.cumsum(np.minimum(np.diff(time, prepend=time[0]), _LONGEST_GAP))
    axes.xaxis.set_major_formatter(lambda at, _: f"{round(np.interp(at, x, time), 2):g}")
    axes.set_xlim(x[0], max(x[-1], x[0] + 0.1))
    axes.set_xlabel("seconds from the bag's start")
    return x
