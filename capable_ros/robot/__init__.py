"""The arm, its faults, settings, and the types that stages exchange."""
