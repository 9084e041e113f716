joint_prefix: null
tool: null
payload: null
stiffness: null
collision_torque: [25, 25, 22, 20, 16, 14, 12]
collision_force: [30, 30, 30, 25, 25, 25]
gripper: true
gripper_speed: 0.1
grasp_force: 20.0
