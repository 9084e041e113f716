# Ablation: every pair of task and fault is replayed equally often.
training:
  replay: equal
