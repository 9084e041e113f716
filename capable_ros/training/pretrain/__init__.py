"""Pre-training of the capability encoder, on arms without a scene."""
