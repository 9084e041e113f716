# Ends an episode as a failure after a long hold, in place of simulating an arm that stands still.
eval:
  hold_limit: 3.0
