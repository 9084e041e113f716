"""Encoder pre-training and residual training."""
