# Every task but libero_10:9, which `scripted` cannot do.
tasks: [libero_spatial, libero_object, libero_goal, "libero_10:0,1,2,3,4,5,6,7,8"]
rounds: 6
ticks: 250
updates: 3000
batch: 192
width: 192
learning_rate: 0.003
