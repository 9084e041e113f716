import contextlib
import os
from pathlib import Path

import pytest
from live_graph import free_domain, live_graph

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# These run against the wall clock. A shared machine now and then holds a process up for
# longer than a time limit allows, so they get two more tries; the summary counts each rerun.
REAL_TIME = {
    "bag_play",
    "camera_feeds",
    "fci",
    "fci_node",
    "franka_ros2_node",
    "guard",
    "hardware",
    "mujoco_safety",
    "soak",
    "vla_node",
}


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_") in REAL_TIME:
            item.add_marker(pytest.mark.flaky(reruns=2))


@pytest.fixture(scope="session")
def shared():
    """The folder of public development data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def domain():
    """A ROS domain id of this test's own."""
    with free_domain() as number:
        yield number


@pytest.fixture
def start_graph(tmp_path):
    """`start_graph(**launch_arguments)` gives a LiveGraph, which ends with the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **arguments: stack.enter_context(live_graph(tmp_path, **arguments))
