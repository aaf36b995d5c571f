"""The zero-shot baseline: facebook/bart-large-mnli asked about each symptom, with rows as `analyze` has.

    python bench/zero_shot.py threshold training/validation/written.tsv    the threshold with the best F1
    python bench/zero_shot.py analyze FILE.jsonl --threshold 0.9

A symptom's probability is that of entailment among the three classes. Intensity is 16 times the highest.
"""

import argparse
import json
from pathlib import Path

import torch
import transformers

from text import read_lines

MODEL = "facebook/bart-large-mnli"
HYPOTHESES = {
    "depressed_mood": "I feel depressed or hopeless.",
    "anhedonia": "I have lost interest or motivation.",
    "appetite": "I have a problem with appetite or weight.",
    "sleep": "I have a problem with sleep.",
    "psychomotor": "I am restless or move slowly.",
    "fatigue": "I am tired and lack energy.",
    "worthlessness": "I feel worthless or guilty.",
    "concentration": "I have trouble concentrating.",
    "suicidal": "I think about suicide or self-harm.",
}
TEXTS_PER_BATCH, VALIDATION_STEP = 2, 5


def probabilities(texts: list[str]) -> torch.Tensor:
    """[text, symptom]"""
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        MODEL, dtype=torch.bfloat16
    ).eval()
    found = torch.zeros(len(texts), len(HYPOTHESES))
    order = sorted(range(len(texts)), key=lambda i: len(tokenizer.tokenize(texts[i])))
    for first in range(0, len(order), TEXTS_PER_BATCH):
        rows = order[first : first + TEXTS_PER_BATCH]
        pairs = [(texts[row], hypothesis) for row in rows for hypothesis in HYPOTHESES.values()]
        with torch.no_grad():
            logits = model(**tokenizer(pairs, padding=True, truncation=True, return_tensors="pt")).logits
        found[rows] = logits.float().softmax(1)[:, model.config.label2id["entailment"]].view(len(rows), -1)
    return found


def best_threshold(path: Path) -> float:
    header, *lines = (line.split("\t") for line in read_lines(path))
    rows = [dict(zip(header, line, strict=True)) for line in lines[::VALIDATION_STEP]]
    truth = torch.tensor([[f"{name}:present" in row["mentions"] for name in HYPOTHESES] for row in rows])
    found = probabilities([row["text"] for row in rows])

    def f1(threshold: float) -> float:
        said = found >= threshold
        return float(2 * (said & truth).sum() / (said.sum() + truth.sum()))

    return max((percent / 100 for percent in range(5, 100)), key=f1)


def analyze(path: Path, threshold: float) -> None:
    rows = [json.loads(line) for line in read_lines(path)]
    for row, found in zip(rows, probabilities([row["text"] for row in rows]).tolist(), strict=True):
        symptoms = dict(zip(HYPOTHESES, found, strict=True))
        labels = [name for name, probability in symptoms.items() if probability >= threshold]
        row |= {"intensity": 16 * max(found), "labels": labels, "symptoms": symptoms}
        print(json.dumps(row | {"suicidal_language": "suicidal" in labels}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["threshold", "analyze"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--threshold", type=float, default=0.5)
    parser.add_argument("--format", choices=["jsonl"])
    arguments = parser.parse_args()
    if arguments.command == "threshold":
        print(best_threshold(arguments.file))
    else:
        analyze(arguments.file, arguments.threshold)


if __name__ == "__main__":
    main()
