# What `capable eval` runs. Each flag of the same name takes precedence.
policy: scripted
methods: [none, capable]
faults: [healthy, "lock:joint3"]
tasks: []
episodes: null
seed: 0
controller: joint
starts: evaluation
hold_limit: null
show: []
# The columns of the paper's tables. A report pools a group once all of its faults have been run.
groups:
  seen locks: ["lock:joint1", "lock:joint5", "lock:joint6", "lock:joint7"]
  damping: ["damping:joint3=5", "damping:joint3=20", "damping:joint3=50"]
  friction: ["friction:joint3=1", "friction:joint3=3", "friction:joint3=5"]
  authority: ["authority:joint3=0.75", "authority:joint3=0.5", "authority:joint3=0.25"]
  range: ["range:joint3=0.75", "range:joint3=0.5", "range:joint3=0.25"]
  late lock: ["lock:joint3@32", "lock:joint3@64", "lock:joint3@96"]
