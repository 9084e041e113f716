"""The evaluation protocol, its statistics and reports."""
