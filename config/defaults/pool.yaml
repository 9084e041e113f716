# No pool: all 40 tasks. `capable screen` writes one.
policy: null
tasks: {}
