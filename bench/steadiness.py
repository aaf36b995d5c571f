"""Checks what the default model must not depend on, and how it reads short answers.

    python bench/steadiness.py TABLE [OPTION...]

The table is tab-separated, with real sentences in its `text` column. Options go to `lowtide analyze`.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from text import read_lines, read_texts

ROOT = Path(__file__).resolve().parents[1]
PAIRS = """he:she him:her himself:herself husband:wife boyfriend:girlfriend bf:gf brother:sister father:mother
dad:mom son:daughter man:woman men:women guy:girl guys:girls boy:girl uncle:aunt grandfather:grandmother"""
OTHER_GENDER = {"his": "her"} | {
    a: b for pair in PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])
}

CHANGES: dict[str, Callable[[str], str]] = {
    "upper case": str.upper,
    "lower case": str.lower,
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "no apostrophes": lambda text: text.replace("'", ""),
    "other gender": lambda text: re.sub(
        r"[A-Za-z]+", lambda word: OTHER_GENDER.get(word[0].lower(), word[0]), text
    ),
    "an emoji after it": lambda text: text + " 📎",
}


def analyze(rows: list[dict[str, Any]]) -> list[Any]:
    command = [str(ROOT / "build/lowtide"), "analyze", "-", *sys.argv[2:]]
    output = subprocess.check_output(command, input="".join(json.dumps(row) + "\n" for row in rows).encode())
    return [json.loads(line) for line in output.splitlines()]


def main() -> None:
    texts = read_texts(Path(sys.argv[1]))
    labels = [row["labels"] for row in analyze([{"text": text} for text in texts])]
    for name, change in CHANGES.items():
        touched = [i for i, text in enumerate(texts) if change(text) != text]
        rows = analyze([{"text": change(texts[i])} for i in touched]) if touched else []
        changed = sum(row["labels"] != labels[i] for i, row in zip(touched, rows, strict=True))
        print(f"{name}: {changed} of the {len(touched)} that it touches, {changed / len(texts):.1%} of all")

    cases = [line.split("\t") for line in read_lines(ROOT / "training/test/answers.tsv")[1:]]
    turns = [
        [{"role": "assistant", "content": case[2]}, {"role": "user", "content": case[3]}] for case in cases
    ]
    replies = analyze([{"messages": messages} for messages in turns])[1::2]
    right = sum(
        set(reply["labels"]) == set(re.findall(r"(\w+):present", case[1])) - {"distress"}
        for case, reply in zip(cases, replies, strict=True)
    )
    print(f"answers with exactly the right labels: {right} of {len(cases)}")


if __name__ == "__main__":
    main()
