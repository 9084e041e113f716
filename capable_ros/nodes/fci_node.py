"""The driver of an arm on the Franka Control Interface: `libfranka` and `panda`."""

from capable_ros.control.safety.settings import SafetySettings
from capable_ros.drivers.fci import FciBackend, check_setup
from capable_ros.drivers.settings import HardwareSettings
from capable_ros.nodes.base import run
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.hardware import HardwareNode
from capable_ros.robot.settings import Config


class FciNode(HardwareNode):
    module = "fci_node"

    @classmethod
    def probe(cls, arguments: Arguments, config: Config) -> None:
        _connect(arguments, config).close()  # so that a wrong address starts no node

    @classmethod
    def check_cell(cls, arguments: Arguments, config: Config) -> None:
        check_setup(arguments["driver"], arguments["robot_ip"], config.get(HardwareSettings))
        super().check_cell(arguments, config)

    def connect(self) -> FciBackend:
        backend = _connect(self.arguments, self.config)
        if not backend.realtime:
            self.get_logger().warning(
                "the 1 kHz loop has no real-time priority, so load may trip a reflex: raise rtprio"
            )
        return backend


def _connect(arguments: Arguments, config: Config) -> FciBackend:
    settings, timeout = config.get(HardwareSettings), config.get(SafetySettings).timeout
    return FciBackend(arguments["driver"], arguments["robot_ip"], settings, timeout)


def main() -> int:
    return run(FciNode)


if __name__ == "__main__":
    raise SystemExit(main())
