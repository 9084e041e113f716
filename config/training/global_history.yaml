# The paper's baseline: the same data and budget, with one recurrent model over all joints.
training:
  method: global_history
