"""Updates a second of the CPU schedule, against Stable-Baselines3's SAC. One thread each.

Both have 169 observed values, two hidden layers of 256 and batches of 256, and both draw from
their replay. Ours also reads the 64-value latent through FiLM.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import SAC

from capable_ros.networks.features import ARM, OBSERVATION_SIZE
from capable_ros.networks.settings import NetworkSettings
from capable_ros.robot.settings import Config
from capable_ros.training.replay import ROW_SIZE, Replay
from capable_ros.training.sac import Sac
from capable_ros.training.settings import SacSettings

ROUNDS, UPDATES = 9, 20
EPISODES, LENGTH = 25, 200


class Noise(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-1, 1, (OBSERVATION_SIZE,))
    action_space = gymnasium.spaces.Box(-1, 1, (ARM,))

    def reset(self, **_: Any) -> tuple:
        return self.observation_space.sample(), {}

    def step(self, action: np.ndarray) -> tuple:
        return self.observation_space.sample(), float(action[0]), False, False, {}


def peer(config: Config) -> Callable[[], None]:
    batch, width = config.get(SacSettings).batch, config.get(NetworkSettings).width
    steps = EPISODES * LENGTH
    layers = {"net_arch": [width, width]}
    model = SAC(
        "MlpPolicy", Noise(), buffer_size=steps, learning_starts=steps, policy_kwargs=layers
    )
    model.learn(steps)
    return lambda: model.train(UPDATES, batch)


def ours(config: Config, path: Path) -> Callable[[], None]:
    settings, random = config.get(SacSettings), np.random.default_rng(0)
    sac, replay = Sac(settings, config.get(NetworkSettings)), Replay(path, EPISODES * LENGTH)
    for _ in range(EPISODES):
        replay.add("noise", random.uniform(-1, 1, (LENGTH, ROW_SIZE)).astype(np.float32))
    replay.weigh({"noise": 1.0})
    numbers = count(settings.critic_warm_up)

    def train() -> None:
        for _ in range(UPDATES):
            indices = replay.draw(settings.batch, random)
            batch = replay.batch(indices, settings.n_step, settings.discount, windows=False)
            sac.update(batch, next(numbers))

    return train


def main() -> None:
    torch.set_num_threads(1)
    config = Config.load()
    every_time = config.override({"sac": {"actor_every": 1}})
    with tempfile.TemporaryDirectory() as folder:
        learners = {
            "Stable-Baselines3": peer(config),
            "CPU schedule": ours(config, Path(folder, "a")),
            "CPU schedule, actor at every update": ours(every_time, Path(folder, "b")),
        }
        rates: dict[str, list[float]] = {name: [] for name in learners}
        for _ in range(ROUNDS):
            for name, train in learners.items():
                began = time.process_time()
                train()
                rates[name].append(UPDATES / (time.process_time() - began))
    floor = statistics.median(rates["Stable-Baselines3"])
    for name, found in rates.items():
        rate = statistics.median(found)
        print(f"{name:<38}{rate:6.1f} updates a CPU second {rate / floor:6.2f}x")


if __name__ == "__main__":
    main()
