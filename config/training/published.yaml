# The published schedule, for a GPU. Lay it over a method, as in global_history+published.
training:
  controller: osc
  steps: 1400000
  warm_up_steps: 10000
  episodes_per_visit: 1
  pretrain_updates: 0
  tracking_weight: 0
  save_every: 600
sac:
  updates_per_step: 4
  actor_every: 1
  critic_warm_up: 0
  train_encoder: true
  # The paper does not state these. They are SAC's usual ones, but for a first temperature that
  # suits a single reward of 1.
  discount: 0.99
  target_rate: 0.005
  target_entropy: -6
  temperature: 0.01
