"""The networks that Lowtide trains, in PyTorch at its best: fused optimisers, batches by length."""

import collections
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from torch import Tensor, nn

Batches = Iterable[tuple[Any, Tensor]]

# Where the CPU lacks bf16, PyTorch emulates it, which is far slower than fp32.
HAS_BF16 = any(flag in Path("/proc/cpuinfo").read_text().split() for flag in ("avx512_bf16", "bf16"))
NAME = "PyTorch bf16" if HAS_BF16 else "PyTorch fp32"


def fit(model: nn.Module, forward: Callable[[Any], Tensor], batches: Batches) -> None:
    parameters = [parameter for parameter in model.train().parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, lr=1e-4, fused=True)
    for given, classes in batches:
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BF16):
            loss = nn.functional.cross_entropy(forward(given), classes)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()
        optimizer.zero_grad()


def by_length(rows: list[list[int]], classes: list[int], size: int) -> list[tuple[Tensor, Tensor]]:
    """Padded with 0."""
    order = sorted(range(len(rows)), key=lambda place: len(rows[place]))
    return [
        (
            nn.utils.rnn.pad_sequence([torch.tensor(rows[place]) for place in chosen], batch_first=True),
            torch.tensor([classes[place] for place in chosen]),
        )
        for chosen in (order[first : first + size] for first in range(0, len(order), size))
    ]


def fine_tuning(base: str, rank: int, texts: list[str], classes: list[int]) -> Callable[[], None]:
    """One epoch, without loading or saving."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    model: Any = transformers.AutoModelForSequenceClassification.from_pretrained(
        base, num_labels=max(classes) + 1, ignore_mismatched_sizes=True
    )
    if rank:
        model = peft.get_peft_model(
            model, peft.LoraConfig(r=rank, target_modules="all-linear", task_type="SEQ_CLS")
        )
    return lambda: fit(
        model, lambda ids: model(ids, ids != 0).logits, by_length(tokenizer(texts).input_ids, classes, 16)
    )


class LastOutputs(nn.Module):
    """A fused bi-LSTM. It cannot have the recurrent dropout that Lowtide's has."""

    def __init__(self, n_inputs: int, n_units: int, n_layers: int) -> None:
        super().__init__()
        widths = [n_inputs] + [n_units] * (n_layers - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(width, n_units, batch_first=True, bidirectional=True) for width in widths
        )

    def forward(self, steps: Tensor) -> Tensor:
        for layer in self.layers:
            both, (last, _) = layer(steps)
            steps = torch.mul(*both.chunk(2, -1))
        return torch.cat(tuple(last), -1)


class Convolution(nn.Conv1d):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.mT).relu().amax(-1)


class Mean(nn.Module):
    def forward(self, steps: Tensor) -> Tensor:
        return steps.mean(1)


REDUCERS: dict[str, tuple[Callable[[], nn.Module], int]] = {
    "dnn": (Mean, 100),
    "lstm": (lambda: LastOutputs(100, 64, 1), 128),
    "cnn": (lambda: Convolution(100, 128, 3, padding=1), 128),
}


def fit_word_network(kind: str, texts: list[str], classes: list[int], n_epochs: int) -> None:
    words = [re.findall(r"[\w']+", text.lower()) for text in texts]
    counts = collections.Counter(word for text in words for word in text)
    ids = {word: number for number, word in enumerate((word for word in counts if counts[word] > 1), 1)}
    make_reducer, width = REDUCERS[kind]
    head = nn.Dropout(0.1), nn.Linear(width, 64), nn.ReLU(), nn.Dropout(0.1), nn.Linear(64, max(classes) + 1)
    model = nn.Sequential(nn.Embedding(len(ids) + 1, 100), make_reducer(), *head)
    rows = [[ids.get(word, 0) for word in text] or [0] for text in words]
    fit(model, model, by_length(rows, classes, 32) * n_epochs)


def fit_response_lstm(people: list[tuple[Any, bool]], n_epochs: int) -> None:
    """Each person is a matrix of responses, and an outcome."""
    windows = [torch.tensor(responses, dtype=torch.float32).unfold(0, 30, 1).mT for responses, _ in people]
    outcomes = torch.tensor(
        [int(outcome) for (_, outcome), own in zip(people, windows, strict=True) for _ in own]
    )
    model = nn.Sequential(LastOutputs(windows[0].shape[-1], 128, 3), nn.Linear(256, 2))
    fit(model, model, list(zip(torch.cat(windows).split(128), outcomes.split(128), strict=True)) * n_epochs)
