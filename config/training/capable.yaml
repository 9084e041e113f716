# An actor for the capability encoder, on the locks that allocation cannot fully restore.
training:
  method: capable
  faults: ["lock:joint4", "lock:joint6"]
  warm_up_steps: 20000
  pretrain_updates: 0
