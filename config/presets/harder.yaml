# Severities that cost `scripted` over 20 points on joint1, where they were chosen.
eval:
  methods: [none, classical, capable, oracle]
  faults:
    - healthy
    - damping:joint3=10000
    - friction:joint3=60
    - authority:joint3=0.004
    - range:joint3=0.005
