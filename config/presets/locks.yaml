# The paper's main table: healthy, the four training locks and the held-out one.
eval:
  methods: [none, classical, global_history, paper, capable, oracle]
  faults: [healthy, "lock:joint1", "lock:joint3", "lock:joint5", "lock:joint6", "lock:joint7"]
