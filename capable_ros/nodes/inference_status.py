"""The policy's entry in /diagnostics."""

from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus

from capable_ros.nodes import diagnostics
from capable_ros.policies.scheduling import InferenceReport


class InferenceStatus:
    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self.begin()

    def begin(self) -> None:
        self.failure = ""  # what ended the episode
        self._report = InferenceReport()
        self._troubles: list[str] = []  # since the update before the last

    def update(self, report: InferenceReport) -> list[str]:
        """Takes the episode's counts. Returns the troubles that are the first of their kind."""
        before, self._report = self._report, replace(report)
        waits = f"the arm waits for actions: a chunk takes up to {report.worst_latency:.2f} s"
        clips = "actions outside [-1, 1] are clipped: check the scales in the config's `action`"
        counts = {waits: (before.starved, report.starved), clips: (before.clipped, report.clipped)}
        self._troubles = [trouble for trouble, (old, new) in counts.items() if new > old]
        return [trouble for trouble in self._troubles if not counts[trouble][0]]

    def status(self, instruction: str) -> DiagnosticStatus:
        report = self._report
        level = diagnostics.WARN if self._troubles else diagnostics.OK
        return diagnostics.status(
            self._namespace,
            "policy",
            diagnostics.ERROR if self.failure else level,
            self.failure or "; ".join(self._troubles) or "no notice",
            instruction=instruction,
            latency_ms=round(1000 * report.latency),
            worst_latency_ms=round(1000 * report.worst_latency),
            chunks=report.chunks,
            starved_ticks=report.starved,
            dropped_actions=report.dropped,
            clipped_actions=report.clipped,
        )
