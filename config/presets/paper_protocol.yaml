# Lay this over a table's preset: LIBERO's own controller, and the methods that can run on it.
eval:
  controller: osc
  methods: [none, global_history, paper]
