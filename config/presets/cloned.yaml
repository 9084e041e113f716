# The tasks of the pool that `cloned` was trained on.
eval:
  policy: cloned
  tasks: ["libero_spatial:0,1,2,4,5,6,8,9", "libero_object:1,2,5,6,7,8,9", "libero_goal:7"]
