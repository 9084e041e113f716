# openpi's LIBERO checkpoints.
servers: {}
actions: end_effector_delta
gripper: close_positive
chunk: 5
views:
  - {camera: agentview, key: observation/image, mirror: true, size: [224, 224], pad: true}
  - {camera: wrist, key: observation/wrist_image, mirror: true, size: [224, 224], pad: true}
state:
  key: observation/state
  parts: [position, libero_rotation, libero_fingers]
  frame: world
  offset: [0, 0, 0]
instruction_key: prompt
