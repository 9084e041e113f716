"""The locks hold what the project declares, for every supported Python."""

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PYTHONS = ["3.10", "3.11", "3.12"]


def entries(path):
    lines = path.read_text().replace("\\\n", " ").splitlines()
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def requirements(lines, python):
    environment = {"python_version": python, "python_full_version": f"{python}.1"}
    parsed = [Requirement(line.partition("--hash")[0]) for line in lines]
    return [each for each in parsed if not each.marker or each.marker.evaluate(environment)]


def pins(lock, python):
    return {
        canonicalize_name(each.name): next(iter(each.specifier)).version
        for each in requirements(entries(lock), python)
    }


def unmet(wanted, lock, python):
    locked = pins(lock, python)
    return [
        str(each)
        for each in requirements(wanted, python)
        if (version := locked.get(canonicalize_name(each.name))) is None
        or version not in each.specifier
    ]


@pytest.mark.parametrize("python", PYTHONS)
def test_the_locks_meet_every_requirement(root, declared, python):
    folder = root / "requirements"
    extras = [line for extra in declared["extras_require"].values() for line in extra]
    inputs = [line for name in ("ros", "tools", "torch") for line in entries(folder / f"{name}.in")]
    excluded = entries(folder / "excluded.in")
    wanted = [
        line
        for line in declared["install_requires"] + extras + inputs
        if Requirement(line).name not in excluded
    ]
    assert unmet(wanted, folder / "lock.txt", python) == [], "run `make lock`"
    assert unmet(entries(folder / "franka-sim.in"), folder / "franka-sim.txt", python) == []


@pytest.mark.parametrize("name", ["lock.txt", "franka-sim.txt"])
def test_every_entry_has_a_version_and_a_hash_and_none_an_address(root, name):
    lock = root / "requirements" / name
    assert "://" not in lock.read_text()
    for entry in entries(lock):
        assert "==" in entry.split()[0]
        assert "--hash=sha256:" in entry


@pytest.mark.parametrize("python", PYTHONS)
def test_the_lock_holds_nothing_of_cuda(root, python):
    names = pins(root / "requirements" / "lock.txt", python)
    assert [name for name in names if name.startswith(("torch", "nvidia", "cuda", "triton"))] == []
