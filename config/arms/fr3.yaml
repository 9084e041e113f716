# Franka Research 3, from the limits that Franka publishes for its control interface. SI units.
lower: [-2.7437, -1.7837, -2.9007, -3.0421, -2.8065, 0.5445, -3.0159]
upper: [2.7437, 1.7837, 2.9007, -0.1518, 2.8065, 4.5169, 3.0159]
velocity: [2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26]
acceleration: [10, 10, 10, 10, 10, 10, 10]
jerk: [5000, 5000, 5000, 5000, 5000, 5000, 5000]
torque: [87, 87, 87, 87, 12, 12, 12]
torque_rate: [1000, 1000, 1000, 1000, 1000, 1000, 1000]
# Towards a limit the speed is at most sqrt(gain * distance) - offset.
braking:
  lower: [-2.7501, -1.7918, -2.9065, -3.0481, -2.8101, 0.54092, -3.0196]
  upper: [2.7501, 1.7918, 2.9065, -0.1458, 2.8101, 4.5205, 3.0196]
  offset: [0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35]
  gain: [12, 5.17, 7, 8, 34, 11, 34]
# Joint impedance of the position servo.
stiffness: [3000, 3000, 3000, 2500, 2500, 2000, 2000]
# Where LIBERO's episodes start.
home: [0, -0.161037389, 0, -2.44459747, 0, 2.2267522, 0.785398163]
