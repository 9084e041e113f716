# Two locks at once: a joint of the shoulder, and one of the wrist.
eval:
  methods: [capable, oracle]
  faults: ["lock:joint1+lock:joint5", "lock:joint3+lock:joint6", "lock:joint3+lock:joint7"]
