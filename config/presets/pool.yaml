# Made by `capable screen --policy scripted --episodes 5`: success, healthy and under each lock.
# A lock is usable if that is above 0 and below healthy. The difference is its headroom.
pool:
  policy: scripted
  tasks:
    libero_10:1:
      healthy: 0.8
      locks: {joint1: 1.0, joint5: 1.0, joint6: 0.0, joint7: 0.4}
    libero_10:2:
      healthy: 1.0
      locks: {joint1: 1.0, joint5: 1.0, joint6: 0.0, joint7: 0.8}
    libero_10:3:
      healthy: 0.8
      locks: {joint1: 0.2, joint5: 0.0, joint6: 0.6, joint7: 0.0}
    libero_10:4:
      healthy: 1.0
      locks: {joint1: 0.4, joint5: 1.0, joint6: 0.0, joint7: 0.0}
    libero_10:7:
      healthy: 1.0
      locks: {joint1: 0.8, joint5: 1.0, joint6: 0.0, joint7: 0.8}
    libero_10:8:
      healthy: 1.0
      locks: {joint1: 0.4, joint5: 1.0, joint6: 0.0, joint7: 1.0}
    libero_goal:5:
      healthy: 1.0
      locks: {joint1: 0.0, joint5: 0.8, joint6: 0.0, joint7: 0.8}
    libero_goal:7:
      healthy: 1.0
      locks: {joint1: 1.0, joint5: 1.0, joint6: 0.0, joint7: 0.6}
    libero_object:1:
      healthy: 1.0
      locks: {joint1: 0.6, joint5: 1.0, joint6: 0.0, joint7: 0.0}
    libero_object:2:
      healthy: 1.0
      locks: {joint1: 0.6, joint5: 1.0, joint6: 0.0, joint7: 1.0}
    libero_object:5:
      healthy: 1.0
      locks: {joint1: 0.6, joint5: 1.0, joint6: 0.0, joint7: 0.6}
    libero_object:6:
      healthy: 1.0
      locks: {joint1: 1.0, joint5: 1.0, joint6: 0.0, joint7: 0.4}
    libero_object:7:
      healthy: 1.0
      locks: {joint1: 0.8, joint5: 1.0, joint6: 0.0, joint7: 1.0}
    libero_object:8:
      healthy: 1.0
      locks: {joint1: 0.6, joint5: 1.0, joint6: 0.0, joint7: 0.0}
    libero_object:9:
      healthy: 1.0
      locks: {joint1: 0.8, joint5: 1.0, joint6: 0.0, joint7: 1.0}
    libero_spatial:0:
      healthy: 1.0
      locks: {joint1: 0.4, joint5: 1.0, joint6: 0.0, joint7: 1.0}
    libero_spatial:1:
      healthy: 1.0
      locks: {joint1: 0.0, joint5: 0.8, joint6: 0.0, joint7: 0.0}
    libero_spatial:2:
      healthy: 1.0
      locks: {joint1: 0.4, joint5: 1.0, joint6: 0.0, joint7: 0.8}
    libero_spatial:4:
      healthy: 1.0
      locks: {joint1: 0.0, joint5: 0.6, joint6: 0.2, joint7: 0.6}
    libero_spatial:5:
      healthy: 1.0
      locks: {joint1: 0.8, joint5: 1.0, joint6: 0.0, joint7: 0.6}
    libero_spatial:6:
      healthy: 1.0
      locks: {joint1: 0.2, joint5: 1.0, joint6: 1.0, joint7: 1.0}
    libero_spatial:8:
      healthy: 1.0
      locks: {joint1: 0.0, joint5: 0.6, joint6: 0.8, joint7: 1.0}
    libero_spatial:9:
      healthy: 1.0
      locks: {joint1: 0.0, joint5: 0.2, joint6: 0.0, joint7: 1.0}
