"""Times one epoch of fine-tuning DistilBERT at batch 8, in Lowtide and in PyTorch at its best.

    python bench/finetune.py TABLE COLUMN

The table is tab-separated, with a `text` column and a numeric COLUMN. Lowtide is timed as a whole command,
with loading and saving. PyTorch is timed in its loop alone, with bf16, fused AdamW and batches grouped by
length.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from text import read_lines

LOWTIDE = str(Path(__file__).resolve().parents[1] / "build/lowtide")
BASE, BATCH = "distilbert/distilbert-base-uncased", 8


def pytorch_seconds(rows: list[dict[str, str]], column: str) -> float:
    import torch  # only in the child, so that it adds nothing to the memory measured for Lowtide
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(BASE, num_labels=1).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5, fused=True)
    rows = sorted(rows, key=lambda row: len(tokenizer.tokenize(row["text"])))
    start = time.perf_counter()
    for first in range(0, len(rows), BATCH):
        batch = rows[first : first + BATCH]
        inputs = tokenizer([row["text"] for row in batch], padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(**inputs, labels=torch.tensor([float(row[column]) for row in batch])).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return time.perf_counter() - start


def run(command: list[str]) -> tuple[str, float, float]:
    """The output, the seconds and the peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    table, column, *child = sys.argv[1:]
    header, *lines = (line.split("\t") for line in read_lines(Path(table)))
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    if child:
        print(pytorch_seconds(rows, column))
        return
    with tempfile.TemporaryDirectory() as folder:
        options = (
            f"--base {BASE} --lora 0 --epochs 1 --batch-size {BATCH} --validation-share 0 --quiet".split()
        )
        _, ours, our_peak = run(
            [LOWTIDE, "train", "text", table, "--value", column, "-o", f"{folder}/m", *options]
        )
    output, _, their_peak = run([sys.executable, __file__, table, column, "pytorch"])
    for name, seconds, peak in ("Lowtide", ours, our_peak), ("PyTorch", float(output), their_peak):
        print(f"{name}  {len(rows) / seconds:6.1f} examples/s  {peak:6.0f} MB")


if __name__ == "__main__":
    main()
