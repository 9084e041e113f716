"""A wheel installed away from the checkout has everything that the checkout has."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bag_builder import commands, merged, states, write_bag

DATA = ("config", "launch", "models")


def files(folder):
    paths = [path for path in folder.rglob("*") if "__pycache__" not in path.parts]
    return {path.relative_to(folder) for path in paths if path.is_file()}


@pytest.fixture(scope="module")
def prefix(root, tmp_path_factory):
    # A copy, since the build leaves files in the source, and would pack those of an earlier one.
    source = tmp_path_factory.mktemp("source")
    for name in ("capable_ros", "resource", *DATA):
        shutil.copytree(root / name, source / name)
    for name in ("setup.py", "setup.cfg", "pyproject.toml", "package.xml"):
        shutil.copy(root / name, source)
    prefix = tmp_path_factory.mktemp("a prefix")
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache"]
    install = [sys.executable, "-m", "uv", "pip", "install", "--prefix", prefix, *offline, source]
    subprocess.run(install, check=True, cwd=prefix)
    return prefix


@pytest.fixture(scope="module")
def site(prefix):
    return next(prefix.glob("lib/python3*/site-packages"))


def test_every_file_is_installed(root, prefix, site):
    assert files(site / "capable_ros") == files(root / "capable_ros")
    for name in DATA:
        assert files(prefix / "share" / "capable_ros" / name) == files(root / name)
    assert (prefix / "share/ament_index/resource_index/packages/capable_ros").is_file()


def test_the_command_and_every_node_are_executables(root, prefix):
    nodes = {path.stem for path in (root / "capable_ros" / "nodes").glob("*_node.py")}
    assert {path.name for path in (prefix / "bin").iterdir()} == {"capable", *nodes}


def test_the_installed_package_finds_its_own_data(prefix, site):
    script = "from capable_ros.robot.resources import resource; print(resource('models'))"
    found = subprocess.check_output(
        [sys.executable, "-c", script],
        cwd=prefix,
        env=os.environ | {"PYTHONPATH": str(site)},
        text=True,
    )
    assert Path(found.strip()) == prefix / "share" / "capable_ros" / "models"


def test_it_evaluates_and_reads_a_bag_with_the_shipped_models(prefix, site, tmp_path):
    def capable(*words):
        environment = os.environ | {"PYTHONPATH": str(site)}
        subprocess.run([prefix / "bin/capable", *words], check=True, cwd=tmp_path, env=environment)

    episode = ["--tasks", "libero_goal:7", "--episodes", "1", "--fault", "lock:joint3"]
    capable("eval", "--preset", "pool", "--method", "capable", *episode, "--out", "eval")
    assert json.loads((tmp_path / "eval/summary.json").read_text())["results"]
    capable("bag", "eval", write_bag(tmp_path / "bag", merged(states(), commands())), "--out", "b")
    (event,) = json.loads((tmp_path / "b/summary.json").read_text())["events"]
    assert event["joint"] == "panda_joint3"
