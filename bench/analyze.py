"""Holds the encoder's numbers against PyTorch's, and int8 against fp32.

python bench/analyze.py TABLE      tab-separated, with a `text` column
"""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from speed.encoders import DISTILBERT, MINILM, Batcher
from speed.runtimes import States, torch_run
from speed.timing import CORES, LOWTIDE

from text import read_texts


def lowtide(command: str, texts: list[str], *options: str) -> list[Any]:
    rows = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    output = subprocess.check_output([LOWTIDE, command, "-", *options], input=rows.encode())
    return [json.loads(line) for line in output.splitlines()]


def accuracy(texts: list[str]) -> None:
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(DISTILBERT).eval()
    encode, embed = Batcher(DISTILBERT), torch_run(States(MINILM), CORES)
    texts = sorted((text for text in texts if text.isascii()), key=len)  # clean-up leaves these as they are
    logits, means = [], []
    for _, ids, mask in encode(texts, "as they come"):
        with torch.inference_mode():
            logits.append(classifier(torch.from_numpy(ids), torch.from_numpy(mask)).logits.numpy())
        means.append((embed(ids, mask) * mask[..., None]).sum(1))
    exact, quick = (
        np.array(
            [
                list(row["label_logits"].values())
                for row in lowtide("analyze", texts, "-m", DISTILBERT, "--precision", precision)
            ]
        )
        for precision in ("fp32", "int8")
    )
    ours, theirs = (
        np.array([row["embedding"] for row in lowtide("embed", texts, "-m", MINILM)]),
        np.concatenate(means),
    )
    cosines = (ours * theirs).sum(1) / np.linalg.norm(theirs, axis=1)
    print(f"{len(texts)} texts")
    print(f"fp32 logits, largest gap to PyTorch: {abs(exact - np.concatenate(logits)).max():.1e}")
    print(f"int8 gives fp32's label: {(exact.argmax(1) == quick.argmax(1)).mean():.2%}")
    print(f"int8 embeddings, cosine with PyTorch's: mean {cosines.mean():.5f}, least {cosines.min():.5f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--count", type=int, default=2000, help="how many texts to take")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    accuracy(read_texts(arguments.table)[: arguments.count])


if __name__ == "__main__":
    main()
