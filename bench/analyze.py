"""Times `lowtide analyze` beside other runtimes on the same sentences, or checks its numbers against PyTorch.

    python bench/analyze.py speed TABLE
    python bench/analyze.py accuracy TABLE

The table is tab-separated, with a `text` column. Lowtide is timed as a whole command, from its start to its
last row. A peer is timed once loaded and warm, from texts to the encoder's states, and gets the better of one
model on all cores and one model a core.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from encoder_peers import PEERS, Ids, Run, States, torch_run

from text import read_texts

ROOT = Path(__file__).resolve().parents[1]
LOWTIDE = str(ROOT / "build/lowtide")
DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CORES = len(os.sched_getaffinity(0))
USUAL_BATCH, SORTED_BATCH, LONE_TEXTS = 32, 16, 150


class Encode:
    def __init__(self, name: str) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        self.tokenizer.no_padding()

    def batches(self, texts: list[str], size: int, by_length: bool = False) -> list[tuple[Ids, Ids]]:
        rows = [encoding.ids for encoding in self.tokenizer.encode_batch_fast(texts)]
        if by_length:
            rows.sort(key=len, reverse=True)
        batches = []
        for first in range(0, len(rows), size):
            chosen = rows[first : first + size]
            ids = np.zeros((len(chosen), max(map(len, chosen))), np.int64)
            for row, out in zip(chosen, ids, strict=True):
                out[: len(row)] = row
            batches.append((ids, (ids != 0).astype(np.int64)))
        return batches


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def run_all(runs: list[Run], encode: Encode, texts: list[str], by_length: bool) -> None:
    batches = iter(encode.batches(texts, SORTED_BATCH if by_length else USUAL_BATCH, by_length))
    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(lambda run: [run(*batch).shape for batch in batches], runs))


def time_peer(peer: str, name: str, texts: list[str]) -> list[float]:
    encode = Encode(name)
    samples = encode.batches(texts[:32], 4)
    whole = PEERS[peer](name, CORES, samples)
    lone = [seconds(lambda text: whole(*encode.batches([text], 1)[0]), text) for text in texts[:LONE_TEXTS]]
    rates = [0.0, 0.0]
    for runs in [whole], [PEERS[peer](name, 1, samples) for _ in range(CORES)]:
        run_all(runs, encode, texts[:128], True)
        for by_length in False, True:
            rates[by_length] = max(
                rates[by_length], len(texts) / seconds(run_all, runs, encode, texts, by_length)
            )
    return [*rates, 1000 * statistics.median(lone)]


def lowtide(command: str, texts: list[str], *options: str) -> tuple[list[Any], float]:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file, tempfile.TemporaryFile() as out:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
        file.flush()
        took = seconds(
            lambda: subprocess.run([LOWTIDE, command, file.name, *options], stdout=out, check=True)
        )
        out.seek(0)
        return [json.loads(line) for line in out], took


def time_lowtide(name: str, texts: list[str]) -> list[float]:
    command = [LOWTIDE, "analyze", "-", "--model", name]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(text: str) -> None:
            assert process.stdin and process.stdout
            print(json.dumps({"text": text}), file=process.stdin, flush=True)
            process.stdout.readline()

        lone = [seconds(ask, text) for text in texts[:LONE_TEXTS]]
    rate = len(texts) / min(lowtide("analyze", texts, "--model", name)[1] for _ in range(2))
    return [rate, rate, 1000 * statistics.median(lone)]


def compare(model: str, base: str, texts: list[str], peers: list[str]) -> tuple[list[float], float]:
    """Prints a table. Gives Lowtide's figures, and the best rate of a peer."""
    print(f"\n{base:<30.30}{'as they come, /s':>18}{'sorted, /s':>12}{'one text, ms':>14}")
    figures = {}
    for peer in ["Lowtide", *peers]:
        figures[peer] = time_lowtide(model, texts) if peer == "Lowtide" else time_peer(peer, base, texts)
        print("{:<30}{:>18.0f}{:>12.0f}{:>14.2f}".format(peer, *figures[peer]), flush=True)
    ours = figures.pop("Lowtide")
    usual, by_length, lone = zip(*figures.values(), strict=True)
    leads = ours[0] / max(usual), ours[1] / max(by_length), min(lone) / ours[2]
    print("{:<30}{:>17.2f}x{:>11.2f}x{:>13.2f}x".format("against the best", *leads))
    return ours, max(by_length)


def speed(texts: list[str], peers: list[str]) -> None:
    _, best_rate = compare(DISTILBERT, DISTILBERT, texts, peers)
    base = json.loads((ROOT / "models/default/lowtide.json").read_text())["base"]["name"]
    ours, _ = compare("default", base, texts, peers)
    print(f"\nThe default job against the best peer on two DistilBERTs: {ours[0] / (best_rate / 2):.1f}x")
    print(
        f"Warm start: {1000 * statistics.median(lowtide('analyze', texts[:1])[1] for _ in range(15)):.0f} ms"
    )


def accuracy(texts: list[str]) -> None:
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(DISTILBERT).eval()
    encode, embed = Encode(DISTILBERT), torch_run(States(MINILM), CORES)
    texts = sorted((text for text in texts if text.isascii()), key=len)  # clean-up leaves these as they are
    logits, means = [], []
    for ids, mask in encode.batches(texts, SORTED_BATCH):
        with torch.inference_mode():
            logits.append(classifier(torch.from_numpy(ids), torch.from_numpy(mask)).logits.numpy())
        means.append((embed(ids, mask) * mask[..., None]).sum(1))
    exact, quick = (
        np.array(
            [
                list(row["label_logits"].values())
                for row in lowtide("analyze", texts, "-m", DISTILBERT, "--precision", precision)[0]
            ]
        )
        for precision in ("fp32", "int8")
    )
    ours, theirs = (
        np.array([row["embedding"] for row in lowtide("embed", texts, "-m", MINILM)[0]]),
        np.concatenate(means),
    )
    cosines = (ours * theirs).sum(1) / np.linalg.norm(theirs, axis=1)
    print(f"{len(texts)} texts")
    print(f"fp32 logits, largest gap to PyTorch: {abs(exact - np.concatenate(logits)).max():.1e}")
    print(f"int8 gives fp32's label: {(exact.argmax(1) == quick.argmax(1)).mean():.2%}")
    print(f"int8 embeddings, cosine with PyTorch's: mean {cosines.mean():.5f}, least {cosines.min():.5f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["speed", "accuracy"])
    parser.add_argument("table", type=Path)
    parser.add_argument("--count", type=int, default=2000, help="how many texts to take")
    parser.add_argument(
        "--peer", action="append", choices=list(PEERS), help="only this peer; may be repeated"
    )
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    texts = read_texts(arguments.table)[: arguments.count]
    if arguments.measure == "speed":
        speed(texts, arguments.peer or list(PEERS))
    else:
        accuracy(texts)


if __name__ == "__main__":
    main()
