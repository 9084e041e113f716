# Stops once the encoder has learnt to predict; the actor stays at its zero start.
# Run it again with more training.steps to go on.
training:
  steps: 1
