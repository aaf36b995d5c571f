"""Times a training step of the interview paper's two bi-LSTMs, beside PyTorch.

    ninja -C build bench/lstm-steps
    python bench/lstm.py [fp32|bf16]...

A step is the forward pass, the backward pass and an update by SGD with Nesterov momentum. Lowtide applies the
paper's input and recurrent dropout. PyTorch's fused nn.LSTM cannot, so PyTorch runs twice: `stepped` is the
same model, written step by step, and `fused` is nn.LSTM with no dropout at all. Each figure is the better of
two medians.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

PROGRAM = Path(__file__).resolve().parents[1] / "build/bench/lstm-steps"


class Size(NamedTuple):
    window: int
    inputs: int
    layers: int
    units: int
    product: bool
    dropouts: tuple[float, float]
    batch: int
    steps: int


SIZES = {
    "audio": Size(30, 279, 3, 128, True, (0.2, 0.2), 128, 7),
    "text": Size(7, 100, 2, 4, False, (0.1, 0.8), 64, 100),
}


def merge(size: Size, forward: Tensor, backward: Tensor) -> Tensor:
    return forward * backward if size.product else torch.cat([forward, backward], -1)


def run_fused(size: Size, layers: list[nn.LSTM], steps: Tensor) -> Tensor:
    for layer in layers:
        steps, (last, _) = layer(steps)
        if size.product and layer is not layers[-1]:
            steps = merge(size, *steps.chunk(2, -1))
    return merge(size, *last)


def run_stepped(size: Size, layers: list[nn.LSTM], steps: Tensor) -> Tensor:
    """Both directions go in one batched product, and the inputs of all steps in another."""
    for layer in layers:
        of_input, of_hidden, bias, _ = (torch.stack(pair) for pair in zip(*layer.all_weights, strict=True))
        input_mask = nn.functional.dropout(steps.new_ones(2, 1, *steps.shape[1:]), size.dropouts[0])
        inputs = (torch.stack([steps, steps.flip(0)]) * input_mask).flatten(1, 2)
        projected = torch.baddbmm(bias[:, None], inputs, of_input.mT).unflatten(1, (size.window, size.batch))
        recurrent = of_hidden.mT.to(projected.dtype)
        hidden = state = projected.new_zeros(2, size.batch, size.units)
        mask = nn.functional.dropout(torch.ones_like(hidden), size.dropouts[1])
        outputs = []
        for step in projected.unbind(1):
            admit, keep, candidate, show = torch.baddbmm(step, hidden * mask, recurrent).chunk(4, -1)
            state = keep.sigmoid() * state + admit.sigmoid() * candidate.tanh()
            hidden = show.sigmoid() * state.tanh()
            outputs.append(hidden)
        if layer is not layers[-1]:
            forward, backward = torch.stack(outputs, 1)
            steps = merge(size, forward, backward.flip(0))
    return merge(size, *hidden)


def time_pytorch(size: Size, bf16: bool, fused: bool) -> float:
    merged = size.units * (1 if size.product else 2)
    widths = [size.inputs] + [merged] * (size.layers - 1)
    layers = [nn.LSTM(width, size.units, bidirectional=True) for width in widths]
    head = nn.Linear(merged, 1)
    parameters = nn.ModuleList([*layers, head]).parameters()
    optimizer = torch.optim.SGD(parameters, lr=1e-3, momentum=0.8, nesterov=True, fused=True)
    windows, targets = torch.randn(size.window, size.batch, size.inputs), torch.rand(size.batch, 1).round()
    steps_s = []
    for _ in range(size.steps):
        started = time.perf_counter()
        with torch.autocast("cpu", enabled=bf16):
            outputs = head((run_fused if fused else run_stepped)(size, layers, windows))
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.binary_cross_entropy_with_logits(outputs.float(), targets))
        optimizer.step()
        steps_s.append(time.perf_counter() - started)
    return statistics.median(steps_s)


def time_all(name: str, precision: str) -> list[float]:
    ours_s = float(subprocess.check_output([PROGRAM, name, precision]))
    return [ours_s, *(time_pytorch(SIZES[name], precision == "bf16", fused) for fused in [False, True])]


def main() -> None:
    print("size\tprecision\tlowtide_ms\tstepped_ms\tfused_ms")
    for name in SIZES:
        for precision in sys.argv[1:] or ["fp32", "bf16"]:
            best_s = map(min, time_all(name, precision), time_all(name, precision))
            print(name, precision, *(f"{1e3 * seconds:.3f}" for seconds in best_s), sep="\t")


if __name__ == "__main__":
    main()
