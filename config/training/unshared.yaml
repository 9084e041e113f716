# Ablation: each joint has a temporal encoder of its own.
network:
  shared: false
