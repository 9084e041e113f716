timestep: 0.002
sleep: true
