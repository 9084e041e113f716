"""The whole graph on franka-sim: `python benchmarks/hardware.py [PART] [DRIVER] [free]`.

PART is tracking, stops or errors; DRIVER is libfranka or panda.

With `free`, franka-sim keeps its own clock and counts every late command, so run it under
`chrt -f 10`. Without it, the robot's clock waits for a client that is held up.
"""

import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from cell import cell, cell_settings, reach_and_carry, recorded_stream, sideways
from franka_sim_fixture import HOST, REFLEX
from live_graph import write_recording

_BOTH = ("libfranka", "panda")
DRIVERS = [name for name in _BOTH if name in sys.argv] or _BOTH
EPISODES = (0, 12, 27)
LOCK = "softlock:joint3"


def tracking(folder, paced):
    streams = {f"VLA-JEPA {episode}": recorded_stream(episode) for episode in EPISODES}
    streams = {name: actions for name, actions in streams.items() if actions is not None}
    for driver in DRIVERS:
        for name, actions in (streams or {"generated": reach_and_carry()}).items():
            with cell(folder, driver, actions, paced, speed_scale="1") as arm:
                healthy = arm.run("none")
                locked = [arm.run(method, LOCK) for method in ("none", "capable")]
                # Locks the joint that is the fastest of all, at that moment, for a second.
                speed = np.abs(np.diff(healthy.reference, axis=0))[:-25] * 20
                tick, joint = np.unravel_index(speed.argmax(), speed.shape)
                events = [
                    (tick + after, lambda on=on, j=joint: arm.client.lock(f"joint{j + 1}", on))
                    for after, on in ((0, True), (20, False))
                ]
                sudden = arm.run("capable", events=events)
                held = slice(tick + 2, tick + 19)
                log = arm.sim.log()
            if errors := [
                run.status.notice for run in (healthy, *locked, sudden) if run.status.error
            ]:
                print(f"> {driver}, {name}: {errors}")
                continue
            print(
                f"> {driver}, {name}: none {locked[0].distance(healthy):.1f} mm, capable "
                f"{locked[1].distance(healthy):.1f} mm from the healthy run; lag "
                f"{healthy.lag * 1000:.0f} ms, drift {healthy.drift(actions):.2f} mm; lock at "
                f"{speed.max():.2f} rad/s: reference moved "
                f"{np.ptp(sudden.reference[held, joint]) * 1000:.1f} mrad; reflexes "
                f"{int(REFLEX in log.mode)}; robot clock {len(log.wall) / np.ptp(log.wall):.0f} Hz"
            )


def stops(folder, paced):
    """At a tenth of the speed a reference lasts 500 ms, so only the watchdog can be in time."""
    for driver in DRIVERS:
        with cell(folder, driver, sideways(1.0), paced, speed_scale="0.1") as arm:
            names = list(arm.graph.processes.running)
            cases = [([n], s) for n in names for s in (signal.SIGSTOP, signal.SIGKILL)]
            for victims, number in [*cases, (names, signal.SIGINT)]:
                arm.get_moving()
                since = arm.sim.now
                slowing, resting = arm.interrupt(
                    lambda v=victims, s=number: [arm.signal(name, s) for name in v]
                )
                reflex = ", REFLEX" * (REFLEX in arm.sim.log(since).mode)
                for name in victims:
                    arm.revive(name, number)
                case = f"{driver}, {number.name} {'all' if victims is names else victims[0]}"
                print(f"> {case}: slows {slowing} ms, rests {resting} ms{reflex}")


def errors(folder, _):
    (folder / "cell.yaml").write_text(json.dumps(cell_settings()))
    policy = write_recording(folder / "actions.npz", sideways())
    words = [f"robot_ip:={HOST}", f"config:={folder / 'cell.yaml'}", f"policy:={policy}"]
    for driver in DRIVERS:
        for kind in ("refuses", "accepts and says nothing", "drops the connection attempt"):
            with ExitStack() as stack:
                if kind != "refuses":
                    stack.enter_context(socket.create_server((HOST, 1337), backlog=0))
                if kind.startswith("drops"):  # as a full queue does
                    stack.enter_context(socket.create_connection((HOST, 1337)))
                began = time.monotonic()
                command = [sys.executable, "-m", "capable_ros", "up", f"driver:={driver}", *words]
                run = subprocess.run(command, capture_output=True, text=True, timeout=60)
            took = time.monotonic() - began
            print(
                f"> {driver}, {kind}: status {run.returncode} in {took:.1f} s, {run.stderr.strip()}"
            )


if __name__ == "__main__":
    parts = [part for part in (tracking, stops, errors) if part.__name__ in sys.argv]
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or (tracking, stops, errors):
            part(Path(scratch), "free" not in sys.argv)
