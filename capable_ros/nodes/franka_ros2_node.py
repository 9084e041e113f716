"""The driver of an arm that franka_ros2 runs."""

from capable_ros.control.safety.settings import SafetySettings
from capable_ros.drivers.settings import FrankaRos2Settings, HardwareSettings
from capable_ros.nodes.base import run
from capable_ros.nodes.franka_ros2.backend import FrankaRos2Backend, check_setup
from capable_ros.nodes.graph import Arguments
from capable_ros.nodes.hardware import HardwareNode
from capable_ros.robot.errors import UserError
from capable_ros.robot.settings import Config


class FrankaRos2Node(HardwareNode):
    module = "franka_ros2_node"
    settings = (*HardwareNode.settings, FrankaRos2Settings)

    @classmethod
    def check_cell(cls, arguments: Arguments, config: Config) -> None:
        if arguments["robot_ip"]:
            raise UserError("driver:=franka_ros2 takes no robot_ip: give it to franka_bringup.")
        super().check_cell(arguments, config)
        check_setup(config.get(HardwareSettings), config.get(FrankaRos2Settings))

    def connect(self) -> FrankaRos2Backend:
        hardware, stack = self.config.get(HardwareSettings), self.config.get(FrankaRos2Settings)
        timeout = self.config.get(SafetySettings).timeout
        return FrankaRos2Backend(self.context, self.get_namespace(), hardware, stack, timeout)


def main() -> int:
    return run(FrankaRos2Node)


if __name__ == "__main__":
    raise SystemExit(main())
