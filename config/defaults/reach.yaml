distance: 0.015
tilt: 0.35
