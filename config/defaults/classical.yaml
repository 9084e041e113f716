tolerance: 0.8
noise: 0.0003
adaptation: 0.3
damping: 5.0e-5
