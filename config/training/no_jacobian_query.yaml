# Ablation: the queries lack the Jacobian; the history's tokens keep it.
network:
  jacobian_query: false
