"""Faults as users write them: `lock:joint3@64+damping:joint1=20`."""

import math
import re
from dataclasses import dataclass

from capable_ros.robot.errors import UserError, unknown
from capable_ros.robot.joints import JOINTS, parse_joint

HEALTHY = "healthy"
# Each family with a severity: its unit, upper bound and an example.
_SEVERITIES = {
    "damping": ("Nms/rad", 1e4, 20),
    "friction": ("Nm", 1e3, 3),
    "authority": ("as a fraction", 1.0, 0.5),
    "range": ("as a fraction", 1.0, 0.5),
}
FAMILIES = ("lock", "softlock", *_SEVERITIES)
_FORM = re.compile(r"(\w+):([^=@]*)(?:=([^@]*))?(?:@(.*))?")


@dataclass(frozen=True)
class Fault:
    family: str
    joint: int
    severity: float = 0.0
    onset: int = 0  # the first tick on which it acts
    latest_onset: int | None = None  # if set, each episode draws its onset up to this tick

    def __str__(self) -> str:
        severity = f"={self.severity:g}" if self.family in _SEVERITIES else ""
        onset = f"@{self.onset}" if self.onset else ""
        if self.latest_onset is not None:
            onset = f"@{self.onset}-{self.latest_onset}"
        return f"{self.family}:{JOINTS[self.joint]}{severity}{onset}"


def parse_faults(text: str) -> tuple[Fault, ...]:
    """The faults in `text`; none for `healthy`."""
    if text == HEALTHY:
        return ()
    faults = tuple(_parse(part.strip()) for part in re.split(r"(?<!\de)\+", text))
    if len({(fault.family, fault.joint) for fault in faults}) < len(faults):
        raise UserError(f"fault {text!r} gives one joint the same kind of fault twice.")
    return faults


def _parse(text: str) -> Fault:
    match = _FORM.fullmatch(text)
    if not match:
        raise UserError(
            f"no fault {text!r}. Write healthy or FAMILY:JOINT[=SEVERITY][@STEP], "
            f"with a family from {', '.join(FAMILIES)}."
        )
    family, joint, severity, onset = match.groups()
    if family not in FAMILIES:
        raise unknown("fault family", family, FAMILIES)
    return Fault(
        family, parse_joint(joint), _severity(text, family, severity), *_onset(text, onset)
    )


def _severity(text: str, family: str, value: str | None) -> float:
    if family not in _SEVERITIES:
        if value is not None:
            raise UserError(f"fault {text!r}: a {family} has no severity.")
        return 0.0
    unit, highest, example = _SEVERITIES[family]
    try:
        severity = float(value or "")
    except ValueError:
        severity = math.nan
    if not 0 <= severity <= highest:
        raise UserError(
            f"fault {text!r} needs a severity from 0 to {highest:g} ({unit}), "
            f"as in {family}:joint3={example}."
        )
    return severity


def _onset(text: str, value: str | None) -> tuple[int, int | None]:
    if value is None:
        return 0, None
    match = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", value)
    if not match or int(match[2] or match[1]) < int(match[1]):
        raise UserError(f"fault {text!r}: the onset is a step (@64) or a span of steps (@10-60).")
    return int(match[1]), int(match[2]) if match[2] else None
