topics:
  agentview: camera/agentview/image_raw
  wrist: camera/wrist/image_raw
max_age: 0.25
