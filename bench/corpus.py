"""Measures `lowtide corpus curate`.

python bench/corpus.py memory [ROWS]          peak memory on made-up comments
python bench/corpus.py names EWT.conllu.gz    names caught in the English Web Treebank's dev or test set
python bench/corpus.py tags EWT.conllu.gz     the name model's tags, beside those of transformers
"""

import gzip
import json
import random
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
LOWTIDE = str(HERE.parent / "build" / "lowtide")
CURATE = [LOWTIDE, "corpus", "curate", "--quiet"]
MODEL = "dslim/bert-base-NER"
N_SENTENCES = 400


def run_on(texts: list[str], *command: str) -> list[dict[str, Any]]:
    rows = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    return [
        json.loads(line)
        for line in subprocess.check_output([*command, "-"], input=rows, text=True).splitlines()
    ]


def memory(n_rows: str = "10000000") -> None:
    """Memory depends on the number of distinct sentences and authors, not on their length."""
    row = '{"author":"a%d-@","link_id":"t3_x","body":"%s"}\n'
    template = "".join(
        row % (i // 5, " ".join(f"It is {c}{i}x@." for c in "abcde")) for i in range(1000)
    ).encode()
    with subprocess.Popen(
        [*CURATE, "-", "--keep", "names", "-o", "/dev/null"], stdin=subprocess.PIPE
    ) as process:
        assert process.stdin
        for copy in range(int(n_rows) // 1000):
            process.stdin.write(template.replace(b"@", b"%x" % copy))
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    assert process.returncode == 0
    print(f"{int(n_rows):,} rows of 5 sentences, 5 rows an author: {peak_mb:.0f} MB")


def treebank(path: str) -> Iterator[tuple[str, list[str]]]:
    """Each sentence with its proper nouns."""
    with gzip.open(path, "rt") as stream:
        for block in stream.read().strip().split("\n\n"):
            words = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
            yield (
                re.findall(r"^# text = (.*)", block, re.M)[0],
                [word[1] for word in words if word[3] == "PROPN"],
            )


def by_lowtide(texts: list[str]) -> list[str]:
    keep = "links,long,foreign,contacts,duplicates"
    return [row["text"] for row in run_on(texts, *CURATE, "--whole", "--personal", "mask", "--keep", keep)]


def by_model_alone(texts: list[str]) -> list[str]:
    rows = run_on(texts, LOWTIDE, "analyze", "--model", MODEL)
    return [
        " ".join("[NAME]" if word["label"].endswith("PER") else word["word"] for word in row["tags"])
        for row in rows
    ]


def names(path: str) -> None:
    lists = {
        line.split()[0]: line.split()[1:] for line in (HERE / "corpus_names.txt").read_text().splitlines()
    }
    people = set(lists["test" if "test" in Path(path).name else "dev"])
    sentences = [(text, nouns) for text, nouns in treebank(path) if re.search("[a-z]", text)]
    named = [
        (text, [noun for noun in nouns if noun in people]) for text, nouns in sentences if people & set(nouns)
    ]
    plain = random.Random(1).sample([text for text, nouns in sentences if not nouns], N_SENTENCES)
    n_names = sum(len(nouns) for _, nouns in named)
    cases: dict[str, Callable[[str], str]] = {"as written": str, "lower case": str.lower}
    for mask in (by_model_alone, by_lowtide):
        for case_name, case in cases.items():
            masked = mask([case(text) for text, _ in named] + [case(text) for text in plain])
            assert len(masked) == len(named) + len(plain)
            pairs = list(zip(named, masked, strict=False))
            caught = sum(
                not re.search(rf"\b{case(noun)}\b", text) for (_, nouns), text in pairs for noun in nouns
            )
            dropped = sum("[NAME]" in text for _, text in pairs)
            wrong = sum("[NAME]" in text for text in masked[len(named) :])
            print(
                f"{mask.__name__}, {case_name}: {caught / n_names:.1%} of {n_names} names masked, "
                f"{dropped / len(named):.1%} of {len(named)} sentences dropped, "
                f"{wrong / len(plain):.1%} of {len(plain)} without a proper noun dropped"
            )


def tags(path: str) -> None:
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    texts = random.Random(1).sample([text for text, _ in treebank(path) if text.isascii()], N_SENTENCES)
    texts.sort(key=len)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForTokenClassification.from_pretrained(MODEL),
    )
    expected: list[dict[int, str]] = []
    for start in range(0, len(texts), 16):
        batch = tokenizer(
            texts[start : start + 16], padding=True, return_offsets_mapping=True, return_tensors="pt"
        )
        offsets = batch.pop("offset_mapping").tolist()
        with torch.inference_mode():
            best = model(**batch).logits.argmax(-1).tolist()
        for spans, labels in zip(offsets, best, strict=True):
            expected.append(
                {a: model.config.id2label[n] for (a, b), n in zip(spans, labels, strict=True) if b > a}
            )
    for precision in ("int8", "fp32"):
        rows = run_on(texts, LOWTIDE, "analyze", "--model", MODEL, "--precision", precision)
        pairs = zip(rows, expected, strict=True)
        same = [word["label"] == wanted[word["start"]] for row, wanted in pairs for word in row["tags"] or []]
        print(
            f"{precision}: {sum(same)} of {len(same)} words have the same tag ({sum(same) / len(same):.2%})"
        )


if __name__ == "__main__":
    jobs: dict[str, Callable[..., None]] = {"memory": memory, "names": names, "tags": tags}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
