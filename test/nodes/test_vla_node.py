"""Served policies behind the VLA node, in the whole graph over DDS."""

import contextlib
import threading

import numpy as np
import pytest
from live_graph import live_graph
from policies.demonstration import TASK, demonstrate
from policies.follower import Follower
from policies.servers import CHUNK, SERVERS, openpi_server

from capable_msgs.msg import DriverStatus
from capable_ros.nodes import topics
from capable_ros.robot.errors import UserError

GENTLE = CHUNK * [0.1, 0.1, 0.1, 0, 0, 0, 1]


def run(graph):
    graph.client.start()
    return graph.client.wait_until_ended()


@pytest.mark.parametrize(
    ("kind", "key"),
    [("openvla_oft", "state"), ("vla_eval", "states")],
)
def test_a_client_completes_an_episode_in_lockstep(tmp_path, kind, key):
    states, actions = demonstrate(kind)
    follower = Follower(states, actions)
    # Software rendering is slow, so one client stands for all three in fetching images.
    settings = {kind: {"server_chunk": 8} if kind == "vla_eval" else {"views": []}}
    options = {"chunk_size": 8} if kind == "vla_eval" else {}
    with (
        SERVERS[kind](lambda request: follower(request[key]), **options) as server,
        live_graph(
            tmp_path,
            settings=settings,
            policy=server.policy,
            task=TASK,
            method="none",
            lockstep=True,
        ) as graph,
    ):
        assert run(graph).success
    assert server.requests[0][key] == pytest.approx(states[0], abs=1e-9)
    if kind == "vla_eval":
        pictures = [request["images"]["wrist"] for request in server.requests]
        assert pictures[0].shape == (256, 256, 3) and pictures[0].std() > 20
        assert len({picture.tobytes() for picture in pictures}) == len(pictures) > 5


class Cell:
    """A real-time graph whose server can be changed, stopped and started again."""

    def __init__(self, stack, folder):
        self.model, self._servers = lambda _: GENTLE, stack.enter_context(contextlib.ExitStack())
        self.serve(0)
        # Long enough that a busy machine's own delays are not taken for the server's.
        settings = {
            "openpi": {"views": [], "chunk": 8},
            "inference": {"resume_within": 3.0},
            "safety": {"timeout": 5},
        }
        self.graph = stack.enter_context(
            live_graph(
                folder,
                settings=settings,
                policy=self.server.policy,
                task=TASK,
                method="none",
                length=600,
            )
        )
        self.client = self.graph.client
        self._actions = self.client.record(topics.ACTION)
        self._diagnostics = self.client.record(topics.DIAGNOSTICS)

    def serve(self, port):
        self.server = self._servers.enter_context(openpi_server(lambda r: self.model(r), port))

    def kill_server(self):
        self._servers.close()

    def start(self):
        self.client.reset()
        self.episode = self.client.start()

    def actions(self, count=0):
        """The episode's actions that came from the policy, once there are `count`."""

        def found():
            return [a for a in self._actions if a.episode == self.episode and not a.waiting]

        def ready():
            assert len(found()) >= count or not self.client.status.error, self.client.status.notice
            return len(found()) >= count

        self.client.wait(ready, f"{count} actions")
        return np.array([action.proposed for action in found()])

    def diagnosis(self, condition):
        def matching():
            statuses = [
                s for array in self._diagnostics for s in array.status if s.name.endswith("policy")
            ]
            rows = [{"message": s.message, **{v.key: v.value for v in s.values}} for s in statuses]
            return [row for row in rows if condition(row)]

        self._diagnostics.clear()
        self.client.wait(matching, "the policy's diagnostics")
        return matching()[0]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cell(stack, tmp_path_factory.mktemp("vla"))


@pytest.fixture
def cell(running):
    running.model = lambda _: GENTLE
    running.start()
    running.actions(4)
    yield running
    running.client.stop()


def fail(_):
    raise RuntimeError("out of memory")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (fail, "out of memory"),
        (lambda _: np.vstack([-GENTLE, [np.nan] * 7]), "NaN"),
        (lambda _: bytes(100_000_000), "larger than the limit"),
    ],
    ids=["error", "nan", "100 MB"],
)
def test_a_bad_reply_holds_the_arm_and_names_the_server(cell, model, cause):
    cell.model = model
    status = cell.client.wait_until_ended()
    assert (status.state, status.error) == (DriverStatus.STOPPED, True)
    assert f"openpi server ws://127.0.0.1:{cell.server.port}" in status.notice
    assert cause in status.notice
    assert all((row == GENTLE).all(axis=1).any() for row in cell.actions())
    cell.diagnosis(lambda row: cause in row["message"])


def test_after_a_restart_of_the_server_only_a_start_moves_the_arm(cell):
    cell.kill_server()
    assert "closed the connection" in cell.client.wait_until_ended().notice
    cell.serve(cell.server.port)
    cell.diagnosis(lambda _: True), cell.diagnosis(lambda _: True)
    assert not cell.server.requests and cell.client.status.state == DriverStatus.STOPPED
    cell.episode = cell.client.start()
    cell.actions(4)


def test_a_brief_wait_passes_and_a_long_one_needs_a_start(cell):
    release = threading.Event()
    cell.model = lambda _: release.wait(60) * GENTLE
    assert int(cell.diagnosis(lambda row: "waits" in row["message"])["starved_ticks"]) > 0
    done = len(cell.actions())
    release.set()
    cell.actions(done + 9)

    release.clear()
    cell.model = lambda _: release.wait(60) * -GENTLE
    assert "gave no action for 3 s" in cell.client.wait_until_ended().notice
    cell.model = lambda _: GENTLE
    release.set()
    cell.episode = cell.client.start()
    assert np.array_equal(cell.actions(1)[0], GENTLE[0])


def test_the_instruction_changes_while_the_arm_moves(cell):
    cell.model = lambda request: GENTLE * (-1 if request["prompt"] == "go back" else 1)
    with pytest.raises(UserError, match="empty"):
        cell.client.call(topics.SET_INSTRUCTION, instruction=" ")
    cell.client.call(topics.SET_INSTRUCTION, instruction="go back")
    cell.diagnosis(lambda row: row["instruction"] == "go back")
    assert (cell.actions(len(cell.actions()) + 3)[-1] == -GENTLE).all(axis=1).any()


def test_a_restarted_node_keeps_the_instruction(cell):
    cell.client.stop()
    cell.client.call(topics.SET_INSTRUCTION, instruction="keep this")
    kept = cell.client.record(topics.KEPT_INSTRUCTION)
    cell.client.wait(lambda: kept and kept[-1].value == "keep this", "the driver's copy")
    beats, processes = cell.client.record(topics.HEARTBEAT), cell.graph.processes
    processes.running["vla"].kill()
    processes.running["vla"].wait()
    processes.start("vla")
    pid = processes.running["vla"].pid
    cell.client.wait(lambda: any(b.pid == pid and b.episode for b in beats), "the new node")
    cell.start()
    cell.actions(1)
    assert cell.server.requests[-1]["prompt"] == "keep this"


def test_clipping_is_reported(cell):
    cell.model = lambda _: np.tile([0, 0, 1.5, 0, 0, 0, -1], (8, 1))
    assert int(cell.diagnosis(lambda row: "clipped" in row["message"])["clipped_actions"]) > 0
    assert cell.actions().max() == 1


def test_a_slow_server_completes_the_episode_in_real_time(running):
    follower = Follower(*demonstrate("openpi"), delay=0.5)
    running.model = lambda request: follower(request["observation/state"])
    running.start()
    status = running.client.wait_until_ended()
    assert status.success, status.notice
