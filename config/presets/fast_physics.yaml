# Coarser physics, for training and tuning. Report results at LIBERO's own timestep.
sim:
  timestep: 0.005
