# Franka Emika Panda, from the limits that Franka publishes for its control interface. SI units.
lower: [-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973]
upper: [2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973]
velocity: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
acceleration: [15, 7.5, 10, 12.5, 15, 20, 20]
jerk: [7500, 3750, 5000, 6250, 7500, 10000, 10000]
torque: [87, 87, 87, 87, 12, 12, 12]
torque_rate: [1000, 1000, 1000, 1000, 1000, 1000, 1000]
braking: null
# Joint impedance of the position servo, on the arm and in simulation.
stiffness: [3000, 3000, 3000, 2500, 2500, 2000, 2000]
# Where LIBERO's episodes start.
home: [0, -0.161037389, 0, -2.44459747, 0, 2.2267522, 0.785398163]
