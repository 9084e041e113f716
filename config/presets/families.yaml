# The paper's other fault families, on the held-out joint and at its severities.
eval:
  methods: [none, classical, global_history, paper, capable, oracle]
  faults:
    - healthy
    - damping:joint3=5
    - damping:joint3=20
    - damping:joint3=50
    - friction:joint3=1
    - friction:joint3=3
    - friction:joint3=5
    - authority:joint3=0.75
    - authority:joint3=0.5
    - authority:joint3=0.25
    - range:joint3=0.75
    - range:joint3=0.5
    - range:joint3=0.25
    - lock:joint3@32
    - lock:joint3@64
    - lock:joint3@96
