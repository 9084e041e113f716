"""A franka-sim server for one test, and the record of what its robot did."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capable_ros.robot.arm import Arm

HOST = "127.0.0.1"
PYTHON = Path(sys.prefix) / "franka-sim" / "bin" / "python"
SERVER = Path(__file__).parent / "drivers" / "franka_sim_server.py"
IDLE, MOVE, REFLEX = 1, 2, 4
CYCLE = 0.001
_COLUMNS = 17


def until(condition, timeout=60.0, period=0.005):
    """The first true value of `condition`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s in vain"
        time.sleep(period)
    return value


@dataclass
class Log:
    """One row a cycle of robot time."""

    wall: np.ndarray
    mode: np.ndarray
    q: np.ndarray
    reference: np.ndarray
    width: np.ndarray

    @property
    def speed(self):
        """The fastest joint's commanded speed."""
        return np.abs(np.diff(self.reference, axis=0, prepend=self.reference[:1])).max(1) / CYCLE


class FrankaSim:
    def __init__(self, folder, paced=True, start=None):
        assert PYTHON.exists(), f"{PYTHON} is missing: `make test` installs franka-sim there"
        start = Arm.load("fr3").home if start is None else start
        self._log = Path(folder) / "log"
        self.process = subprocess.Popen(
            [PYTHON, "-I", SERVER, folder, "paced" if paced else "free", *map(str, start)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout.readline() == "ready\n", "franka-sim did not start"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()

    @property
    def now(self):
        """Cycles so far."""
        return self._log.stat().st_size // (8 * _COLUMNS)

    def log(self, since=0):
        count = (self.now - since) * _COLUMNS
        rows = np.fromfile(self._log, count=count, offset=since * 8 * _COLUMNS)
        rows = rows.reshape(-1, _COLUMNS)
        return Log(rows[:, 0], rows[:, 1], rows[:, 2:9], rows[:, 9:16], rows[:, 16])

    def wait_for_rest(self, since):
        """Until the arm has stood for 0.3 s, or its client has left it standing."""

        def resting():
            log = self.log(max(since, self.now - 300))
            gone = len(log.wall) and time.monotonic() - log.wall[-1] > 1.0
            return gone or (len(log.q) >= 300 and np.ptp(log.q, axis=0).max() < 5e-4)

        until(resting, period=0.05)

    def push(self, joint, torque):
        print("push", joint, torque, file=self.process.stdin, flush=True)
