import contextlib
import signal
import socket
import struct
import threading

import numpy as np
import pytest
from franka_sim_fixture import HOST, IDLE, REFLEX, FrankaSim, until

from capable_ros.drivers.fci import FciBackend
from capable_ros.drivers.settings import HardwareSettings
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config

PORT = 1337
both = pytest.mark.parametrize("library", ["libfranka", "panda"])


def connect(library, address=HOST, timeout=5.0, **changes):
    settings = Config.load().override({"hardware": changes}).get(HardwareSettings)
    return contextlib.closing(FciBackend(library, address, settings, timeout))


@pytest.fixture
def sim(tmp_path):
    with FrankaSim(tmp_path) as server:
        yield server


def set_moving(backend):
    """Sends joint1 on a long, slow way."""
    backend.enable()
    backend.move(backend.read().q + 2.0 * np.eye(7)[0], 8.0)
    until(lambda: backend.read().dq[0] > 0.2)


@both
def test_it_detects_the_arm_and_only_reads_until_enabled(sim, library):
    with connect(library) as backend:
        assert (backend.arm.name, backend.joint_prefix) == ("fr3", "fr3_")
        np.testing.assert_allclose(backend.arm.tool, type(backend.arm).load().tool, atol=1e-6)
        assert backend.arm.stiffness[0] == {"libfranka": 3000, "panda": 600}[library]
        backend.move(backend.read().q + 0.1, 0.05)
        until(lambda: backend.read().robot_time > 0.4)
    assert (sim.log().mode == IDLE).all() and np.ptp(sim.log().q, axis=0).max() < 1e-5


@both
def test_the_arm_keeps_moving_while_the_hand_grasps_and_a_hold_keeps_the_grasp(sim, library):
    with connect(library) as backend:
        set_moving(backend)
        since = sim.now
        backend.grip(True, 0.1)
        until(lambda: backend.read().fingers.sum() < 0.031)
        log = sim.log(since)
        closing = log.q[(log.width < 0.079) & (log.width > 0.031), 0]
        assert len(closing) > 20 and (np.diff(closing) > 0).all()
        backend.hold()
        until(lambda: not backend.read().active)
        reading = backend.read()
        assert (reading.dropped, reading.fingers.sum()) == ("", pytest.approx(0.03))
        backend.enable()
        backend.grip(False, 0.1)
        until(lambda: backend.read().fingers.sum() > 0.079)
        backend.grip(True, 0.1)
        until(lambda: backend.read().fingers.sum() < 0.031)
        backend.hold()
        backend.release(0.1)
        until(lambda: backend.read().fingers.sum() > 0.079)
    assert REFLEX not in sim.log().mode


def test_a_stalled_control_process_is_a_named_reflex_that_recovery_clears(sim):
    with connect("libfranka") as backend:
        set_moving(backend)
        backend.process.send_signal(signal.SIGSTOP)
        until(lambda: sim.log(sim.now - 1).mode[-1] == REFLEX)
        backend.process.send_signal(signal.SIGCONT)
        assert until(lambda: backend.read().reflex) == "communication_constraints_violation"
        backend.recover()
        until(lambda: not backend.read().reflex)
        set_moving(backend)


@both
def test_a_lost_robot_is_reported(sim, library):
    with connect(library, gripper=False) as backend:
        set_moving(backend)
        sim.process.kill()
        assert until(lambda: backend.read().problem).startswith(f"lost the robot at {HOST}")


@both
def test_an_address_that_refuses_or_stays_silent_is_an_error(library, monkeypatch):
    limits, wait = [], FciBackend._await

    def watched(backend, condition, timeout):
        if "connecting" in backend._latest:  # the process is up, and it is the robot's turn
            limits.append(timeout)
        wait(backend, condition, timeout)

    monkeypatch.setattr(FciBackend, "_await", watched)
    with pytest.raises(UserError, match=f"cannot reach the robot at {HOST}"):
        connect(library)
    with socket.create_server((HOST, PORT)), pytest.raises(UserError, match=f"robot at {HOST}"):
        connect(library)
    assert limits and max(limits) <= 3, "of 5 s, two are for starting the processes"


@pytest.mark.parametrize(
    ("library", "version", "advice"),
    [
        ("libfranka", 5, "original Panda .* driver:=panda"),
        ("libfranka", 8, "protocol 8.* driver:=franka_ros2"),
        ("panda", 8, "driver:=franka_ros2"),
    ],
)
def test_an_arm_that_the_library_cannot_reach_names_the_right_driver(library, version, advice):
    def refuse():
        with contextlib.suppress(OSError):
            while True:
                with server.accept()[0] as client:
                    command, number = struct.unpack_from("<II", client.recv(64))
                    client.sendall(struct.pack("<IIIBH", command, number, 15, 1, version))
                    client.recv(1)

    with socket.create_server((HOST, PORT)) as server:
        threading.Thread(target=refuse, daemon=True).start()
        try:
            with pytest.raises(UserError, match=advice):
                connect(library)
        finally:
            server.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize(
    ("address", "changes", "words"),
    [
        ("", {}, "needs robot_ip"),
        ("127.0.0.1:1337", {}, "not an IPv4 address"),
        (HOST, {"stiffness": [3000] * 7}, "may be at most"),
        (HOST, {"payload": {"mass": 1, "centre": [0, 0, 0], "inertia": [0.01] * 3}}, "in Desk"),
    ],
)
def test_what_cannot_work_is_refused_before_connecting(address, changes, words):
    with pytest.raises(UserError, match=words):
        connect("panda", address, **changes)


@both
def test_the_control_process_stops_by_itself_and_for_good_when_the_driver_is_silent(sim, library):
    with connect(library, timeout=1.0, gripper=False) as backend:
        set_moving(backend)
        since = sim.now
        until(lambda: sim.log(sim.now - 1).mode[-1] == IDLE)
        stopped = sim.log(since).q[-1]
        assert stopped[0] - sim.log(since).q[0, 0] < 0.25 * 1.1
        assert "the driver was silent" in until(lambda: backend.read().dropped)
        backend.move(stopped + 0.1, 0.05)
        since = sim.now
        until(lambda: backend.read() and sim.now > since + 200)
        np.testing.assert_allclose(sim.log(since).q[-1], stopped, atol=1e-3)
