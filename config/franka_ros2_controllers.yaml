# For franka_bringup's `controllers_yaml`. If you change a `p`, set hardware.stiffness to match.
/**:
  controller_manager:
    ros__parameters:
      update_rate: 1000
      thread_priority: 98
      joint_state_broadcaster:
        type: joint_state_broadcaster/JointStateBroadcaster
      franka_robot_state_broadcaster:
        type: franka_robot_state_broadcaster/FrankaRobotStateBroadcaster
      capable_controller:
        type: joint_trajectory_controller/JointTrajectoryController

  capable_controller:
    ros__parameters:
      joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
      # On the effort interface franka_hardware limits the torque rate, and jitter trips no reflex.
      command_interfaces: [effort]
      state_interfaces: [position, velocity]
      gains:
        fr3_joint1: {p: 600.0, d: 30.0}
        fr3_joint2: {p: 600.0, d: 30.0}
        fr3_joint3: {p: 600.0, d: 30.0}
        fr3_joint4: {p: 600.0, d: 30.0}
        fr3_joint5: {p: 250.0, d: 10.0}
        fr3_joint6: {p: 150.0, d: 10.0}
        fr3_joint7: {p: 50.0, d: 5.0}
