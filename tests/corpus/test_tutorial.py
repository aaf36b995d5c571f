"""Runs the commands of docs/tutorial.md as they stand there, on a small made-up dump."""

import csv
import itertools
import json
import re
import shlex
import subprocess
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "tutorial.md"
TIMES = ["today", "at night", "this week", "again", "at work", "these days"]
SENTENCES = [
    *(
        f"I feel {mood}"
        for mood in ["so sad", "very lonely", "deeply depressed", "unhappy", "hopelessly sad"]
    ),
    "I am not sad",
    *["The bus was late", "We cooked rice", "The shop is open", "I read a good book"],
]


def write_dump():
    bodies = [f"{sentence} {time}." for sentence, time in itertools.product(SENTENCES, TIMES)]
    bodies += ["I told kevin about it.", "Write to owl@example.org today.", "[deleted]"]
    dumps = {
        "submissions": [{"id": "a", "author": "owl", "title": "Hello", "selftext": ""}],
        "comments": [
            {"link_id": "t3_a", "author": f"owl{n % 23}", "body": body} for n, body in enumerate(bodies)
        ],
    }
    for name, rows in dumps.items():
        lines = "".join(json.dumps(row | {"subreddit": "depression"}) + "\n" for row in rows)
        subprocess.run(["zstd", "-q", "-o", f"depression_{name}.zst"], input=lines.encode(), check=True)


def annotate(site):
    """Enters the rehearsal's answers on the site."""
    links = {row["name"]: row["link"] for row in map(json.loads, site.out.read_text().splitlines())}
    for row in csv.DictReader(Path("rehearsal.csv").read_text().splitlines()):
        items = [row[f"item{n}"] for n in "1234"]
        answer = {side: 1 + items.index(row[side]) for side in ("best", "worst")} | {
            "question": int(row["question"])
        }
        assert site.call("/api/judge", answer, token=links[row["annotator"]].split("#")[1]).status == 200


def people(side):
    return {json.loads(line)["person"] for line in Path(f"data/{side}.jsonl").read_text().splitlines()}


def test_the_tutorial_goes_from_a_dump_to_a_model(start_server):
    write_dump()
    for block in re.findall(r"^```sh\n(.*?)^```", TUTORIAL.read_text(), re.M | re.S):
        if block.startswith("lowtide bws serve"):
            site = start_server(*shlex.split(block), "--port", "0")
            annotate(site)
            site.stop()
            Path("scores.csv").unlink()
        else:
            result = subprocess.run(["bash", "-e", "-c", block], capture_output=True, text=True)
            assert result.returncode == 0, block + result.stderr
    assert not re.search("kevin|owl", Path("sentences.jsonl").read_text())
    assert people("test") and not people("test") & people("train")
    low_mood, everyday = (json.loads(line)["intensity"] for line in result.stdout.splitlines())
    assert low_mood > everyday + 2
