# A cell with a Franka and its Hand on a table. Copy it, and put in your own values.

# Measure this. Elbow, wrist and tool stay inside; the links around them reach up to 0.1 m farther.
# In the arm's base frame, m.
workspace:
  lower: [-0.25, -0.45, 0.02]
  upper: [0.75, 0.45, 0.9]

# What the policy's numbers mean: here LIBERO's. A model that was fine-tuned on a real arm usually
# has `response: delta`, with its own scales and rate.
action:
  frame: base
  translation_scale: 0.05
  rotation_scale: 0.5
  rate: 20
  response: libero

safety:
  speed_scale: 0.25
  home: [0, -0.161, 0, -2.445, 0, 2.227, 0.785]

hardware:
  collision_torque: [25, 25, 22, 20, 16, 14, 12]
  collision_force: [30, 30, 30, 25, 25, 25]
  grasp_force: 20
  # Without these two, what is set in Desk holds.
  # tool: {xyz: [0, 0, 0.1034], rpy: [0, 0, -0.7854]}
  # payload: {mass: 0.3, centre: [0.04, 0, 0.05], inertia: [0.0005, 0.0005, 0.0005]}
