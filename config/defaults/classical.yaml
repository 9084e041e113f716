tolerance: 0.8
noise: 0.0003
adaptation: 0.3
contact: 2.0
damping: 2.0e-5
allocation: pseudoinverse
