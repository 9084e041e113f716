"""One tick of encoder and actor, against the published network in eager torch. One thread each.

The stages are timed whole, from the snapshot to the corrected action. Eager torch is timed on
ready-made tensors, without its decoders.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import torch

from capable_ros.control.history import History
from capable_ros.control.methods import Method
from capable_ros.control.residual import FilmResidual
from capable_ros.control.window import Window
from capable_ros.networks.build import make_predictor
from capable_ros.networks.checkpoint import ACTOR, ENCODER
from capable_ros.networks.export import load_weights
from capable_ros.networks.features import ACTOR_INPUTS, ARM, BOUND
from capable_ros.networks.film import Actor
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.arm import Arm
from capable_ros.robot.settings import Config
from capable_ros.robot.types import Action, ArmState, JointCommand, Snapshot

ROUNDS, TICKS = 7, 100
PERIOD = 0.05
CONFIG, PANDA = Config.load(), Arm.load()

Ticks = list[tuple[Snapshot, Action]]
Episode = Callable[[], np.ndarray]  # each tick's latent and correction, in units of its bound


def swaying() -> Ticks:
    history, ticks = History(PANDA, PERIOD), []
    history.reset(episode=0, length=TICKS)
    action = command = None
    q, velocity = PANDA.home, np.zeros(7)
    for tick in range(TICKS):
        snapshot = history.step(ArmState(q, velocity, np.full(2, 0.04)), action, command)
        wave = 0.3 * np.sin(0.2 * tick + np.arange(7))
        action, velocity, q = Action(wave, wave, tick % 8 / 8), wave, q + PERIOD * wave
        command = JointCommand(q, velocity, 0.0)
        ticks.append((snapshot, action))
    return ticks


def eager(ticks: Ticks) -> Episode:
    weights = Method("paper", CONFIG).weights()
    settings = NetworkSettings(**weights.part(ACTOR).network)
    predictor = load_weights(make_predictor("paper", settings), weights.part(ENCODER)).eval()
    actor = load_weights(Actor(settings), weights.part(ACTOR)).eval()
    window, inputs = Window(), []
    for tick in ticks:
        window.step(*tick)
        inputs.append(
            [torch.tensor(x)[None] for x in (window.past, window.now, window.observation())]
        )

    @torch.inference_mode()
    def episode() -> np.ndarray:
        outputs = []
        for past, now, observation in inputs:
            latent = predictor.encode(past, now)[1]
            outputs.append((latent, actor(observation, latent)))
        return np.hstack([torch.cat(column) for column in zip(*outputs, strict=True)])

    return episode


def stages(name: str, ticks: Ticks) -> Episode:
    method = Method(name, CONFIG)
    estimator, residual = method.estimator(PANDA), method.residual(PANDA)
    if name == "capable":  # it skips its actor on a healthy arm: time the worst case
        residual = FilmResidual(method.weights().graph(ACTOR, ACTOR_INPUTS), by_impairment=True)

    def episode() -> np.ndarray:
        estimator.reset(), residual.reset()
        outputs = []
        for snapshot, action in ticks:
            estimate = estimator.step(snapshot, action)
            executed = residual.step(snapshot, action, estimate).executed
            outputs.append((estimate.latent, (executed - action.proposed)[:ARM] / BOUND))
        return np.hstack([np.array(column) for column in zip(*outputs, strict=True)])

    return episode


def main() -> None:
    torch.set_num_threads(1)
    ticks = swaying()
    peer = "published, eager torch"
    episodes = {peer: eager(ticks)} | {name: stages(name, ticks) for name in ("paper", "capable")}
    seconds: dict[str, list[float]] = {name: [] for name in episodes}
    for _ in range(ROUNDS):
        for name, episode in episodes.items():
            began = time.process_time()
            episode()
            seconds[name].append((time.process_time() - began) / TICKS)
    for name, found in seconds.items():
        tick = statistics.median(found)
        print(
            f"{name:<24}{tick * 1e3:6.2f} ms a tick {statistics.median(seconds[peer]) / tick:6.2f}x"
        )
    difference = np.abs(episodes["paper"]() - episodes[peer]()).max()
    print(f"largest difference of paper's latent and output from torch's: {difference:.1e}")


if __name__ == "__main__":
    main()
