# The paper's leave-one-joint-out table. Run it once for each split, into a folder of its own, with
# that split's checkpoints and `--fault healthy lock:JOINT`.
# The paper uses two tasks of each suite and does not name them: these are the first two.
eval:
  methods: [none, global_history, paper]
  tasks: ["libero_spatial:0,1", "libero_object:0,1", "libero_goal:0,1", "libero_10:0,1"]
  faults: [healthy, "lock:joint1", "lock:joint2", "lock:joint3", "lock:joint4", "lock:joint5", "lock:joint6"]
