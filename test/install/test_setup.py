"""Set-up's refusals, and where it takes torch from. No test here reaches a network."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest


@pytest.fixture
def checkout(root, tmp_path):
    """The scripts alone: a set-up that should have refused finds no lock to install."""
    shutil.copytree(root / "scripts", tmp_path / "a checkout" / "scripts")
    return tmp_path / "a checkout"


def bash(checkout, *arguments, **variables):
    ours = ("ROS_DISTRO", "PYTHON", "TORCH")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    return subprocess.run(
        [shutil.which("bash"), *arguments],
        cwd=checkout,
        env=environment | variables,
        capture_output=True,
        text=True,
    )


def refusal(checkout, **variables):
    result = bash(checkout, "scripts/setup.sh", "full", **variables)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    return line


def test_missing_system_packages_are_named_together(checkout, tmp_path):
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    message = refusal(checkout, PATH=str(tmp_path), PYTHON=sys.executable)
    assert message.endswith("apt-get install build-essential cmake")
    assert not (checkout / ".venv").exists()


def test_a_python_that_does_not_run_is_refused(checkout):
    assert "Python 3.10 to 3.12 (tried python0)" in refusal(checkout, PYTHON="python0")


def test_an_unknown_torch_build_is_refused(checkout):
    assert "'gpu'. Choose from cpu, cuda" in refusal(checkout, TORCH="gpu")


def test_a_venv_of_the_ros_wheels_is_not_mixed_with_a_sourced_ros(checkout):
    origin = checkout / ".venv" / "stamps" / "origin"
    origin.parent.mkdir(parents=True)
    origin.write_text(f"in {checkout} with no ROS sourced\n")
    assert "with jazzy ROS sourced" in refusal(checkout, ROS_DISTRO="jazzy")
    assert origin.exists()


def torch_index(folder, version):
    """A package index on disk, with one empty torch."""
    name = f"torch-{version}-py3-none-any.whl"
    (folder / "torch").mkdir(parents=True)
    (folder / "torch" / "index.html").write_text(f'<a href="{name}">{name}</a>')
    with zipfile.ZipFile(folder / "torch" / name, "w") as wheel:
        info = f"torch-{version}.dist-info"
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")
    return folder.as_uri()


@pytest.mark.parametrize("reachable", [True, False])
def test_torch_is_the_cpu_build_or_none(checkout, tmp_path, reachable):
    version = re.search(r"TORCH_VERSION=(\S+)", (checkout / "scripts" / "torch.sh").read_text())[1]
    cpu_index = torch_index(tmp_path / "cpu", f"{version}+cpu")
    script = f"""
        source scripts/prerequisites.sh; source scripts/torch.sh
        pip() {{ {shlex.quote(sys.executable)} -m pip "$@" --target site; }}
        install_torch cpu
    """
    result = bash(
        checkout,
        "-ec",
        script,
        PIP_CONFIG_FILE=os.devnull,
        PIP_DISABLE_PIP_VERSION_CHECK="1",
        PIP_EXTRA_INDEX_URL="",
        PIP_FIND_LINKS="",
        # As on PyPI, the plain version stands for the CUDA build.
        PIP_INDEX_URL=torch_index(tmp_path / "plain", version),
        TORCH_CPU_INDEX=cpu_index if reachable else (tmp_path / "absent").as_uri(),
    )
    installed = [path.name for path in checkout.glob("site/*.dist-info")]
    if reachable:
        assert (result.returncode, installed) == (0, [f"torch-{version}+cpu.dist-info"])
    else:
        assert (result.returncode, installed) == (2, [])
        assert "TORCH_CPU_INDEX" in result.stderr
