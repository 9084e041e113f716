# Each of the seven locks from the start, and two at random onsets, so at varied angles.
eval:
  methods: [none, classical, capable, oracle]
  faults:
    - healthy
    - lock:joint1
    - lock:joint2
    - lock:joint3
    - lock:joint4
    - lock:joint5
    - lock:joint6
    - lock:joint7
    - lock:joint1@10-60
    - lock:joint3@10-60
