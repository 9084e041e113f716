# An actor for the capability encoder, on the locks that allocation cannot fully restore.
training:
  method: capable
  faults: ["lock:joint4", "lock:joint6"]
  screening_episodes: 0  # allocation leaves too few failures under joint6 to weigh tasks by
  steps: 32000
  warm_up_steps: 10000
  pretrain_updates: 0
eval:
  hold_limit: 0.5
