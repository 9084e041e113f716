# The paper's ablation table. Run it once for each ablation, into a folder of its own, with that
# ablation's checkpoints.
eval:
  methods: [none, paper]
  faults: [healthy, "lock:joint3"]
