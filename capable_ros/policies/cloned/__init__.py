"""A stand-in policy: a small network on the simulator's state, cloned from `scripted`."""

from capable_ros.policies.cloned.policy import ClonedPolicy

__all__ = ["ClonedPolicy"]
