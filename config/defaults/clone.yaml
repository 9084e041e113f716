# The tasks that one skill does, which a few minutes of CPU can clone.
tasks: [libero_spatial, libero_object, "libero_goal:0,1,2,4,6,7,8,9"]
rounds: 4
ticks: 130
updates: 2000
batch: 128
width: 160
learning_rate: 0.003
