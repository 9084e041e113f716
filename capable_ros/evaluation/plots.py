"""The figure of one start and fault: each method's tool path, and its capability over time."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from capable_ros.control.methods import METHODS
from capable_ros.evaluation.episode_log import Row
from capable_ros.evaluation.measures import ESTIMATING
from capable_ros.evaluation.trace import Trace
from capable_ros.robot.joints import DOF, JOINTS

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = dict(
    zip(METHODS, ("#d55e00", "#e69f00", "#56b4e9", "#cc79a7", "#0072b2", "#009e73"), strict=True)
)


def episode_figure(runs: Sequence[tuple[str, Row, Trace]], healthy: Trace | None) -> Figure:
    """`runs` holds each method's label, row and trace."""
    estimates = [run for run in runs if run[1]["method"] in ESTIMATING]
    figure = Figure(figsize=(11, 3.9))
    # Fixed margins: a computed layout takes longer than the drawing.
    margins = {"left": 0.065, "right": 0.95, "bottom": 0.13, "top": 0.82}
    grid = figure.add_gridspec(max(1, len(estimates)), 3, wspace=0.3, hspace=0.35, **margins)
    for column, (axis, title) in enumerate([(1, "from above"), (2, "from the side")]):
        plot = figure.add_subplot(grid[:, column])
        if healthy:
            plot.plot(
                *healthy.position[:, [0, axis]].T, color="0.8", linewidth=5, label="healthy arm"
            )
        for label, row, trace in runs:
            path, colour = trace.position[:, [0, axis]].T, _COLOURS[row["method"]]
            plot.plot(*path, color=colour, label=label, marker="o", markevery=[-1])
        plot.set(xlabel="x (m)", ylabel=f"{'xyz'[axis]} (m)", title=f"Tool path {title}")
        plot.set_aspect("equal", adjustable="datalim")
    figure.legend(*plot.get_legend_handles_labels(), loc="upper center", ncols=4, frameon=False)
    for index, (_, row, trace) in enumerate(estimates):
        plot = figure.add_subplot(grid[index, 2])
        worst = trace.capability.min(axis=2).T
        image = plot.imshow(
            worst, vmin=0, vmax=1, cmap="magma", aspect="auto", interpolation="none"
        )
        plot.set_yticks(range(DOF), JOINTS, fontsize=min(9, 18 / len(estimates)))
        plot.set_title(f"Capability: {row['method']}", fontsize=9, pad=2)
        plot.tick_params(axis="x", labelsize=8, pad=1)
        if row.get("onset"):
            plot.axvline(int(row["onset"]) - 0.5, color="#0072b2", linestyle=":")
    if estimates:
        plot.set_xlabel("tick (dotted: onset)")
        figure.colorbar(image, figure.add_axes((0.96, 0.13, 0.008, 0.69)))
    return figure
