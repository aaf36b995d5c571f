"""Writes fixtures/lstm.safetensors: PyTorch's outputs and gradients for a two-layer bidirectional LSTM, under
each way of merging the directions."""

from pathlib import Path

import torch
from safetensors.torch import save_file
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

LENGTHS = [4, 1, 6, 3, 6]
INPUTS, UNITS, LAYERS = 5, 3, 2
MERGES = {
    "concatenate": lambda a, b: torch.cat([a, b], -1),
    "product": lambda a, b: a * b,
    "sum": lambda a, b: a + b,
    "mean": lambda a, b: (a + b) / 2,
}


def reference(merge):
    inputs = torch.randn(sum(LENGTHS), INPUTS, requires_grad=True)
    sequences, layers = inputs.split(LENGTHS), []
    for _ in range(LAYERS):
        layer = torch.nn.LSTM(sequences[0].shape[1], UNITS, bidirectional=True)
        for parameter in layer.parameters():
            torch.nn.init.normal_(parameter, std=0.7)
        steps, (last, _) = layer(pack_sequence(sequences, enforce_sorted=False))
        sequences = [merge(*both.chunk(2, -1)) for both in unpack_sequence(steps)]
        layers.append(layer)
    out = merge(*last)
    out_gradient = torch.randn_like(out)
    out.backward(out_gradient)
    tensors = {"inputs": inputs, "inputs.gradient": inputs.grad, "out": out, "out.gradient": out_gradient}
    for index, layer in enumerate(layers):
        for direction, (of_input, of_hidden, bias, other_bias) in zip(
            ["forward", "backward"], layer.all_weights, strict=True
        ):
            name = f"{index}.{direction}"
            tensors[f"{name}.weight"] = torch.cat([of_input, of_hidden], 1)
            tensors[f"{name}.weight.gradient"] = torch.cat([of_input.grad, of_hidden.grad], 1)
            tensors[f"{name}.bias"] = bias + other_bias
            tensors[f"{name}.bias.gradient"] = bias.grad
    return tensors


torch.manual_seed(1)
save_file(
    {
        f"{name}.{key}": tensor.detach().clone()
        for name, merge in MERGES.items()
        for key, tensor in reference(merge).items()
    },
    Path(__file__).parent / "fixtures/lstm.safetensors",
)
