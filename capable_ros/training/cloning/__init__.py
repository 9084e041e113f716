"""Clones `scripted` into the network of `cloned`."""
