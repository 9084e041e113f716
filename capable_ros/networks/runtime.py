"""Runs an exported network in ONNX Runtime."""

import os
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from capable_ros.robot.errors import UserError

Floats = NDArray[np.float32]
Network = Callable[..., list[Floats]]  # a Graph, or in training the live module


class Graph:
    """A network on one thread. Inputs and outputs are in the order of the export."""

    def __init__(self, graph: bytes, origin: str = "the network") -> None:
        # Read on import. Without it ONNX Runtime reports usage and stores a device id.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no narrower base
            raise UserError(f"cannot load {origin}: {str(error).splitlines()[0]}") from None
        self.shapes: dict[str, list[int]] = {
            found.name: found.shape for found in self._session.get_inputs()
        }
        self._outputs = [found.name for found in self._session.get_outputs()]

    def __call__(self, *inputs: ArrayLike) -> list[Floats]:
        feed = {
            name: np.asarray(value, dtype=np.float32)
            for name, value in zip(self.shapes, inputs, strict=True)
        }
        return self._session.run(self._outputs, feed)
