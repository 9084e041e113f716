# The paper's method on the CPU schedule, which the defaults of `training` and `sac` spell out.
training:
  method: paper
