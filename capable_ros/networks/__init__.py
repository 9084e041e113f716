"""Encoders, decoders, actor, critics and their checkpoints."""
