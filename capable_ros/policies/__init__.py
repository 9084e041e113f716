"""Frozen base policies."""
