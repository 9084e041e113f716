# Leave one joint out: every lock but joint1's, on two tasks of each suite.
training:
  tasks: ["libero_spatial:0,1", "libero_object:0,1", "libero_goal:0,1", "libero_10:0,1"]
  faults: ["lock:joint2", "lock:joint3", "lock:joint4", "lock:joint5", "lock:joint6", "lock:joint7"]
