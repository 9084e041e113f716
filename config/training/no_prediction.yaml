# Ablation: only the critics train the encoder. It cannot be frozen, so this one needs a GPU.
training:
  pretrain_updates: 0
sac:
  train_encoder: true
  prediction_weight: 0
