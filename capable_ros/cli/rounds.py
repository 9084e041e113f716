"""What the commands share that train a small network in rounds."""

from capable_ros.robot.errors import UserError


def prepare(seed: int) -> None:
    """Checks the seed, and loads torch."""
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed must be from 0 to {2**32 - 1}, not {seed}.")
    try:
        import torch
    except ModuleNotFoundError:
        raise UserError(
            "training needs torch: run `make setup`, or install capable_ros[train]."
        ) from None
    torch.set_num_threads(1)  # the layers are too small for more to help
