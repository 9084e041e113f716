"""Records the graph into the bag that `record` names. Its failure never stops the arm."""

import os
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus

from capable_ros.bags.writer import check_is_new
from capable_ros.nodes import topics
from capable_ros.nodes.base import GraphNode, run
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.recording import Recording
from capable_ros.robot.settings import Config

_REPORT_PERIOD = 0.5  # s


class RecorderNode(GraphNode):
    module = "recorder_node"

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.advertise(topics.HEARTBEAT, topics.DIAGNOSTICS)
        self._recording = Recording(self, _folder(self.arguments), self.get_logger().error)
        self._listening = False
        self.create_timer(_REPORT_PERIOD, self._report)

    @classmethod
    def preflight(cls, arguments: Arguments, config: Config) -> None:
        check_is_new(_folder(arguments))

    def close(self) -> None:
        self._recording.close()

    def _report(self) -> None:
        if failure := self._recording.failure:
            name = f"{self.get_namespace().rstrip('/')}/recorder"
            status = DiagnosticStatus(level=DiagnosticStatus.ERROR, name=name, message=failure)
            self.send(topics.DIAGNOSTICS, status=[status])
        # The first episode waits for a heartbeat. It comes one period after the graph was found,
        # by when the publishers have found this node too.
        if self._listening or failure:
            self.send(topics.HEARTBEAT, stage=self.role, pid=os.getpid())
        needed = (topics.EPISODE, topics.SNAPSHOT, topics.ACTION, topics.ESTIMATE)
        self._listening = all(self.count_publishers(topic.name) for topic in needed)


def _folder(arguments: Arguments) -> Path:
    return Path(arguments["record"]).expanduser()


def main() -> int:
    return run(RecorderNode)


if __name__ == "__main__":
    raise SystemExit(main())
