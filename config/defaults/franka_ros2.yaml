namespace: ""
joint_states: franka/joint_states
controller: capable_controller
gripper: franka_gripper
hardware_component: FrankaHardwareInterface
arm: null
services: true
