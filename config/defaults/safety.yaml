speed_scale: null
timeout: 0.15
home: null
home_speed: 0.8
