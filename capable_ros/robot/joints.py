"""Joint names. Inside the package a joint is its index, 0 to 6; users only ever see names."""

import re
from collections.abc import Sequence

from capable_ros.robot.errors import UserError

JOINTS = tuple(f"joint{number}" for number in range(1, 8))
REACHING = [1, 3]  # joint2 and joint4 set how far out the wrist is. No other can stand in.
DOF = len(JOINTS)

_CHOICES = "Choose from joint1..joint7."
_TYPED = re.compile(r"(?:(\w+_)?(?:panda|fr3|fr3v2|fer)_)?joint([1-7])")
_ARM = re.compile(r"(.*?)joint([1-9]\d*)")
_FINGER = re.compile(r".*finger_joint([12])")


def parse_joint(name: str, prefix: str = "") -> int:
    """The joint that a user named. `prefix` is the running arm's own, if it has an unusual one."""
    if match := _TYPED.fullmatch(name.removeprefix(prefix)):
        if prefix and match[1]:
            raise UserError(
                f"joint {name!r} is another arm's: this one has {prefix}joint1..joint7."
            )
        return int(match[2]) - 1
    if match := re.fullmatch(r"[jJ]?([0-7])", name):
        number = int(match[1])
        paper = f"is 'joint{number + 1}'" if number < DOF else "does not exist"
        franka = f"is 'joint{number}'" if number > 0 else "does not exist"
        raise UserError(
            f"no joint {name!r}. The paper's j{number} {paper}; "
            f"Franka's J{number} {franka}. {_CHOICES}"
        )
    raise UserError(f"no joint {name!r}. {_CHOICES}")


def arm_columns(names: Sequence[str], prefix: str | None = None) -> list[int] | None:
    """Where joint1..joint7 stand in a message's `names`; None if it holds no arm joint.

    With `prefix=None` any one prefix is accepted.
    """
    arms: dict[str, dict[int, int]] = {}
    for column, name in enumerate(names):
        match = _ARM.fullmatch(name)
        if not match or _FINGER.fullmatch(name) or prefix not in (None, match[1]):
            continue
        if arms.setdefault(match[1], {}).setdefault(int(match[2]), column) != column:
            raise UserError(f"joint {name!r} is listed twice.")
    if not arms:
        return None
    whole = {key: arm for key, arm in arms.items() if sorted(arm) == list(range(1, DOF + 1))}
    if len(whole) > 1:
        raise UserError(f"several arms are listed; choose a prefix from {sorted(whole)}.")
    if not whole:
        raise UserError(f"expected {prefix or ''}joint1..joint7, found {', '.join(names)}.")
    (arm,) = whole.values()
    return [arm[number] for number in range(1, DOF + 1)]


def finger_columns(names: Sequence[str], prefix: str = "") -> list[int] | None:
    """Where the two fingers stand in `names`. A hand that reports one finger mirrors it."""
    found = {
        match[1]: column
        for column, name in enumerate(names)
        if name.startswith(prefix) and (match := _FINGER.fullmatch(name))
    }
    if not found:
        return None
    return [found[min(found)], found[max(found)]]
