# Ablation: the joints' tokens are averaged without attending to each other.
network:
  attention: false
