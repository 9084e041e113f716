# OpenVLA-OFT's LIBERO checkpoints.
servers: {}
actions: end_effector_delta
gripper: close_zero
chunk: 8
# LIBERO's models are shown OpenGL's bottom-up rows turned by 180°: a mirror image.
# The server shrinks 256 to 224 as in training, by way of JPEG. It would skip that for 224.
views:
  - {camera: agentview, key: full_image, mirror: true, size: [256, 256]}
  - {camera: wrist, key: wrist_image, mirror: true, size: [256, 256]}
state:
  key: state
  parts: [position, libero_rotation, libero_fingers]
  frame: world
  offset: [0, 0, 0]
instruction_key: instruction
