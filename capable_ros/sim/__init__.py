"""LIBERO scenes on MuJoCo, driven by joint references."""
