# Ablation: z is appended to the inputs of actor and critics, in place of FiLM.
network:
  conditioning: concatenate
