# For LIBERO's scenes only: on hardware the cell's config must give its own box.
lower: [-0.6, -0.9, -0.05]
upper: [1.1, 0.9, 1.3]
