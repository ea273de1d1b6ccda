"""Writes the two files that the package ships: one layer's graph, and Doryang's own weights."""

from pathlib import Path

import onnx
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from benchmarks.judges.fit_local.network import WIDTH, Network, layer


class _Layer(nn.Module):
    """Takes its weights as inputs, so that the graph holds none and serves every layer."""

    def __init__(self, names: list[str]) -> None:
        super().__init__()
        self._names = names

    def forward(self, states: Tensor, kept: Tensor, weights: list[Tensor]) -> Tensor:
        return layer(states, dict(zip(self._names, weights, strict=True)), kept)


def write_graph(network: Network, path: Path) -> None:
    weights = {name: tensor.float() for name, tensor in network.layers[0].items()}
    tokens, kept = torch.export.Dim("tokens", min=3, max=512), torch.export.Dim("kept")
    program = torch.onnx.export(
        _Layer(list(weights)).eval(),
        (torch.zeros(40, WIDTH), torch.arange(20), list(weights.values())),
        input_names=["states", "kept", *weights],
        output_names=["next_states"],
        dynamic_shapes=({0: tokens}, {0: kept}, [None] * len(weights)),
        opset_version=20,
        verbose=False,
    )
    graph = program.model_proto
    # They hold stack traces, with the paths of the machine that made them.
    for part in (graph, graph.graph, *graph.graph.node, *graph.graph.input, *graph.graph.output):
        part.ClearField("metadata_props")
    graph.graph.ClearField("value_info")
    onnx.save(graph, path)


def write_weights(network: Network, path: Path) -> None:
    save_file({name: own.detach().half() for name, own in network.own.items()}, path)
