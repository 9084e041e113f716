"""Keeps a Franka arm doing its task when a joint fails, under a frozen policy."""
