method: paper
checkpoint: null
policy: scripted
controller: joint
tasks: []
faults: ["lock:joint1", "lock:joint5", "lock:joint6", "lock:joint7"]
screening_episodes: 5
healthy_share: 0.1
replay: curriculum
episodes_per_visit: 4
steps: 50000
warm_up_steps: 18000
pretrain_updates: 1500
pretrain_batch: 64
pretrain_learning_rate: 0.002
tracking_weight: 0.1
tracking_lever: 0.1
save_every: 60
