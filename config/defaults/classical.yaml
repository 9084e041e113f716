tolerance: 3.0
noise: 0.001
adaptation: 0.4
damping: 5.0e-5
