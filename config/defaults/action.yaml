# LIBERO's action space.
frame: base
translation_scale: 0.05
rotation_scale: 0.5
rate: 20.0
response: libero
