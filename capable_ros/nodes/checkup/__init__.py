"""The checks of `capable doctor`."""
