"""A stand-in policy that reads the simulator's state. Its geometry is in the world frame."""

from capable_ros.policies.scripted.policy import ScriptedPolicy

__all__ = ["ScriptedPolicy"]
