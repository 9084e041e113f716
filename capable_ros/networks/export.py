"""The torch side of a checkpoint: from a module to a stored part, and back."""

import copy
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import onnx
import safetensors.torch
import torch
from torch import Tensor, nn

from capable_ros.networks.checkpoint import Part
from capable_ros.networks.runtime import Graph
from capable_ros.robot.errors import UserError

OPSET = 17
TOLERANCE = 1e-4  # between the graph's outputs and the module's

M = TypeVar("M", bound=nn.Module)


def export(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], **description: Any
) -> Part:
    """`module`'s weights, and its `forward` as a graph for float32 inputs of exactly these shapes.

    `description` gives the Part's other fields. The graph is checked on `inputs`.
    """
    weights = {name: w.cpu().clone().contiguous() for name, w in module.state_dict().items()}
    if not all(value.isfinite().all() for value in weights.values()):
        raise UserError("the network holds NaN or infinity, so it is not saved.")
    graph = export_graph(module, inputs, outputs)
    return Part(safetensors.torch.save(weights), graph, **description)


def export_graph(module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> bytes:
    module = copy.deepcopy(module).cpu().eval()
    examples, file = tuple(inputs.values()), io.BytesIO()
    # The tracing exporter takes a fraction of the newer one's time and stores no source paths.
    # With gradients on, attention stays off its fused path, which has no ONNX form.
    with warnings.catch_warnings(), torch.enable_grad():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            examples,
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            opset_version=OPSET,
            dynamo=False,
        )
        expected = module(*examples)
    # The exporter drops an input that the network ignores, which its callers would still pass.
    model = onnx.load_from_string(file.getvalue())
    del model.graph.input[:]
    for name, example in inputs.items():
        kind = onnx.TensorProto.FLOAT
        model.graph.input.append(onnx.helper.make_tensor_value_info(name, kind, example.shape))
    content = model.SerializeToString()
    graph = Graph(content)
    expected = [expected] if isinstance(expected, Tensor) else expected
    for name, ours, theirs in zip(outputs, expected, graph(*examples), strict=True):
        if not np.allclose(theirs, ours.detach().numpy(), rtol=TOLERANCE, atol=TOLERANCE):
            raise UserError(f"the exported graph's {name!r} differs from the network's.")
    return content


def load_weights(module: M, part: Part) -> M:
    try:
        module.load_state_dict(safetensors.torch.load(part.weights))
    except (RuntimeError, safetensors.SafetensorError) as error:
        cause = str(error).splitlines()[-1].strip()
        raise UserError(f"the checkpoint does not fit this network: {cause:.200}") from None
    return module
