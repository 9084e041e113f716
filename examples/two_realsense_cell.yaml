# A cell with two RealSense cameras, and an OpenVLA-OFT model that was fine-tuned in it.
# Every value here describes that cell or that model: replace each with your own.

workspace:  # m, in the arm's base frame: elbow, wrist and tool stay inside
  lower: [-0.3, -0.5, 0.02]
  upper: [0.8, 0.5, 1.0]

action:
  frame: base
  translation_scale: 1.0  # the model emits metres
  rotation_scale: 1.0     # and radians
  rate: 15                # of the demonstrations, Hz
  response: delta         # their arm reached each delta within its step

cameras:
  topics:
    front: /cell/front/color/image_raw
    wrist: /cell/wrist/color/image_raw

openvla_oft:
  actions: end_effector_delta
  gripper: close_zero
  chunk: 8
  views:  # the middle square of 640x480; a real camera's picture is not mirrored
    - {camera: front, key: full_image, crop: [80, 0, 480, 480], size: [256, 256]}
    - {camera: wrist, key: wrist_image, crop: [80, 0, 480, 480], rotate: 180, size: [256, 256]}
  state:
    key: state
    parts: [position, euler_xyz, libero_fingers]
    frame: base
    offset: [0, 0, 0]
