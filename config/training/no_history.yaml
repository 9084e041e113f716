# Ablation: no past step reaches the encoder or the observation.
network:
  history: false
