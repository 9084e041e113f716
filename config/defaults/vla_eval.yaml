# What vla-eval's own LIBERO benchmark sends. The server converts the gripper and trims the chunk.
servers: {}
actions: end_effector_delta
gripper: close_positive
chunk: 1000
server_chunk: 1
views:
  - {camera: agentview, key: agentview, mirror: true, size: [256, 256]}
  - {camera: wrist, key: wrist, mirror: true, size: [256, 256]}
state:
  key: states
  parts: [position, libero_rotation_shortest, libero_fingers]
  frame: world
  offset: [0, 0, 0]
instruction_key: task_description
