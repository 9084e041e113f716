"""Back ends for Franka arms."""
