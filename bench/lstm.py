"""Times a training step of the interview paper's two bi-LSTMs, beside PyTorch.

    ninja -C build bench/lstm-steps
    python bench/lstm.py

A step is the forward pass, the backward pass and an update by SGD with Nesterov momentum. PyTorch runs its
fused nn.LSTM, in fp32 and bf16, on one thread and on all. That layer has no recurrent dropout, so PyTorch runs
with no dropout at all, while Lowtide applies both kinds. Each figure is the best of three medians.
"""

import math
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import torch

PROGRAM = Path(__file__).resolve().parents[1] / "build/bench/lstm-steps"


class Size(NamedTuple):
    window: int
    inputs: int
    layers: int
    units: int
    product: bool
    batch: int
    steps: int


SIZES = {"audio": Size(30, 279, 3, 128, True, 128, 9), "text": Size(7, 100, 2, 4, False, 64, 200)}


def time_pytorch(size: Size, bf16: bool, threads: int) -> float:
    torch.set_num_threads(threads)
    if size.product:
        widths = [size.inputs] + [size.units] * (size.layers - 1)
        layers = [torch.nn.LSTM(width, size.units, bidirectional=True) for width in widths]
    else:
        layers = [torch.nn.LSTM(size.inputs, size.units, size.layers, bidirectional=True)]
    head = torch.nn.Linear(size.units * (1 if size.product else 2), 1)
    parameters = torch.nn.ModuleList([*layers, head]).parameters()
    optimizer = torch.optim.SGD(parameters, lr=1e-3, momentum=0.8, nesterov=True, fused=True)
    windows, targets = torch.randn(size.window, size.batch, size.inputs), torch.rand(size.batch, 1).round()
    steps_s = []
    for _ in range(size.steps):
        started = time.perf_counter()
        with torch.autocast("cpu", enabled=bf16):
            steps = windows
            for layer in layers:
                steps, (last, _) = layer(steps)
                if size.product and layer is not layers[-1]:
                    steps = torch.mul(*steps.chunk(2, -1))
            outputs = head(last[-2] * last[-1] if size.product else torch.cat([last[-2], last[-1]], -1))
        optimizer.zero_grad()
        torch.autograd.backward(torch.nn.functional.binary_cross_entropy_with_logits(outputs.float(), targets))
        optimizer.step()
        steps_s.append(time.perf_counter() - started)
    return statistics.median(steps_s)


def main() -> None:
    print("size\tprecision\tlowtide_ms\tpytorch_ms\tratio")
    thread_counts = [1, *2 * [len(os.sched_getaffinity(0))]]
    for name, size in SIZES.items():
        for precision in ["fp32", "bf16"]:
            ours_s = theirs_s = math.inf
            for threads in thread_counts:
                ours_s = min(ours_s, float(subprocess.check_output([PROGRAM, name, precision])))
                theirs_s = min(theirs_s, time_pytorch(size, precision == "bf16", threads))
            print(f"{name}\t{precision}\t{1e3 * ours_s:.3f}\t{1e3 * theirs_s:.3f}\t{theirs_s / ours_s:.2f}")


if __name__ == "__main__":
    main()
