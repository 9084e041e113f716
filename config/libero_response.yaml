# The arm and the controller that LIBERO simulates (robosuite 1.4.0), in SI units.
# These are not the real Panda's inertias. Link 7 includes the hand.
mass: [3, 3, 2, 2, 2, 1.5, 1.52]
centre:
  - [0, 0, -0.07]
  - [0, -0.1, 0]
  - [0.04, 0, -0.05]
  - [-0.04, 0.05, 0]
  - [0, 0, -0.15]
  - [0.06, 0, 0]
  - [0, 0, 0.146236]
inertia:  # xx, yy, zz and xy, about the centre
  - [0.3, 0.3, 0.3, 0]
  - [0.3, 0.3, 0.3, 0]
  - [0.2, 0.2, 0.2, 0]
  - [0.2, 0.2, 0.2, 0]
  - [0.2, 0.2, 0.2, 0]
  - [0.1, 0.1, 0.1, 0]
  - [0.219, 0.219, 0.2, 0.01995]
armature: [5, 2.5, 1.666667, 1.25, 1, 0.833333, 0.714286]
damping: [0.1, 0.1, 0.1, 0.1, 0.1, 0.01, 0.01]
friction: [0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1]
torque: [80, 80, 80, 80, 80, 12, 12]
tool_gain: 150  # 1/s², critically damped
posture_gain: 10
timestep: 0.002
