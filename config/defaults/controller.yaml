yield_torque: 5.0
yield_rate: 0.7
servo_lag: 0.0
probe_torque: 0.1
probe_period: 0.8
max_distance: 0.06
max_angle: 0.6
hold_after: 1.0
