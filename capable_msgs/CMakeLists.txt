cmake_minimum_required(VERSION 3.16)
project(capable_msgs)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Action.msg
  msg/DriverStatus.msg
  msg/Episode.msg
  msg/Estimate.msg
  msg/Fault.msg
  msg/Faults.msg
  msg/Halt.msg
  msg/Heartbeat.msg
  msg/JointCommand.msg
  msg/SceneState.msg
  msg/Snapshot.msg
  msg/Tick.msg
  srv/LockJoint.srv
  srv/ResetEpisode.srv
  srv/SetInstruction.srv
  DEPENDENCIES builtin_interfaces std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
