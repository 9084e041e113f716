"""Learning curves: TensorBoard files as the run goes, and one plot at each save."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from capable_ros.networks.atomic import write_atomically
from capable_ros.training.state import EpisodeRecord, Log

_SMOOTHING = 100  # episodes
_PANELS = {
    "success": "success, with exploration noise",
    "tracking_error": "difference from the healthy arm, mm a step",
    "critic_loss": "critic loss",
    "entropy": "entropy, nats",
    "prediction_loss": "prediction loss",
}


class Curves:
    def __init__(self, folder: Path, log: Log) -> None:
        self._folder, self._log = folder, log
        # What a killed run wrote after its last save is about to be written again.
        self._writer = SummaryWriter(folder / "tensorboard", purge_step=log.steps + 1)

    def add_last_episode(self) -> None:
        episode, steps = self._log.episodes[-1], self._log.steps
        for name, value in episode.figures.items():
            self._writer.add_scalar(name, value, steps)
        self._writer.add_scalar(f"success/{episode.fault}", episode.figures["success"], steps)

    def save(self) -> None:
        self._writer.flush()
        figure = Figure(figsize=(12, 6.5))
        figure.subplots_adjust(0.06, 0.08, 0.98, 0.95, 0.25, 0.35)
        *panels, last = figure.subplots(2, 3).flat
        episodes = self._log.episodes
        steps = np.cumsum([episode.steps for episode in episodes])
        faults = sorted({episode.fault for episode in episodes})
        for axes, (name, title) in zip(panels, _PANELS.items(), strict=True):
            axes.set(title=title, xlabel="steps")
            for fault in faults if name in ("success", "tracking_error") else [None]:
                kept = [i for i, episode in enumerate(episodes) if _shows(episode, name, fault)]
                values = [episodes[i].figures[name] for i in kept]
                axes.plot(steps[kept], _running_mean(values), label=fault)
        if faults:
            panels[0].legend(fontsize="small")
        last.plot(_running_mean(self._log.pretrain_losses))
        last.set(title="pre-training loss", xlabel="updates")
        image = io.BytesIO()
        figure.savefig(image, format="png")
        write_atomically(self._folder / "curves.png", image.getvalue())

    def close(self) -> None:
        self._writer.close()


def _shows(episode: EpisodeRecord, name: str, fault: str | None) -> bool:
    return name in episode.figures and fault in (None, episode.fault)


def _running_mean(values: Sequence[float]) -> np.ndarray:
    sums, ends = np.cumsum([0.0, *values]), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - _SMOOTHING, 0)
    return (sums[ends] - sums[starts]) / (ends - starts)
