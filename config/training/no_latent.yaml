# Ablation: actor and critics do not read z.
network:
  conditioning: none
