lead_torque: 0.3
servo_lag: 0.0
