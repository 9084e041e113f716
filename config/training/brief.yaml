# Five minutes of one core, for a first try.
training:
  tasks: ["libero_spatial:0,2,5,7", "libero_object:0,2,5,8", "libero_goal:1,3,7,8"]
  screening_episodes: 0
  episodes_per_visit: 5
  warm_up_steps: 10000
  steps: 22000
  pretrain_updates: 800
sac:
  updates_per_step: 0.7
  critic_warm_up: 500
  learning_rate: 6.0e-4
