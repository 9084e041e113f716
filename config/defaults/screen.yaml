# The paper's rule for the task pool. joint3 is held out of it.
locks: [joint1, joint5, joint6, joint7]
min_healthy: 0.8
needs_usable_lock: true
