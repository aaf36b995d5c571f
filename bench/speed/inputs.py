"""The inputs, at any size, from public data and fixed seeds. Files are made once, in the scratch folder.

The data folder holds these. Tables are tab-separated, with a header and no quoting; sources are on GitHub.

text/goemotions/train.tsv.gz       text, labels (with commas between): Demszky et al., google-research
text/reddit_depression_2010/*.zst  r/depression as a Pushshift dump: Jaedong95/Reddit
text/counsel_chat/questions.tsv    text: nbertagnolli/counsel-chat
text/sad_stress/all.tsv            text: PervasiveWellbeingTech/Stress-Annotated-Dataset-SAD
text/thought_records_bdi/          utterances.tsv with person, text; people.tsv with person, bdi_1 to bdi_21:
                                   doi:10.4121/16685347
speech/mfa-spontaneous/cold_corpus3.flac   at 16 kHz: the Montreal Forced Aligner's test data
"""

import csv
import functools
import hashlib
import json
import os
import random
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
import soundfile
import zstandard

from .timing import ROOT, output_of

DATA = Path("data")
DAY_S, RATE_HZ, TURN_S = 86_400, 16_000, 10
# A comment of a recent dump has about 50 members, and most are of no use here.
UNUSED_MEMBERS: list[object] = [
    None,
    False,
    None,
    False,
    0,
    "t2_abcdef",
    None,
    False,
    "public",
    1600000000,
    [],
]
Rows = list[dict[str, Any]]


def enter(scratch: Path, data: Path) -> None:
    if not (data / "text/goemotions").is_dir():
        raise SystemExit(f"{data}: has no text/goemotions; bench/speed/inputs.py says what belongs there")
    data = data.resolve()
    scratch.mkdir(exist_ok=True)
    os.chdir(scratch)
    DATA.unlink(missing_ok=True)
    DATA.symlink_to(data)


def made_once(suffix: str) -> Callable[[Callable[[Path, int], object]], Callable[[int], Path]]:
    """Turns a writer into a function from a size to its file or folder."""

    def wrap(write: Callable[[Path, int], object]) -> Callable[[int], Path]:
        def path_for(size: int) -> Path:
            path = Path(f"{write.__name__}-{size}{suffix}").absolute()
            if not path.exists():
                unfinished = path.with_name(f"{os.getpid()}-{path.name}")
                write(unfinished, size)
                unfinished.rename(path)
            return path

        return path_for

    return wrap


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.write_bytes(b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows))


def read_rows(path: Path) -> Rows:
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def table(name: str) -> pd.DataFrame:
    return pd.read_csv(DATA / "text" / name, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)


@functools.cache
def labelled_digests() -> set[str]:
    return {
        line[:12] for path in (ROOT / "training").glob("*/*.tsv") for line in path.read_text().splitlines()
    }


def is_labelled(text: str) -> bool:
    """In the default model's corpus. Such comments go last, so that only the largest tables hold any."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12] in labelled_digests()


@functools.cache
def emotions() -> pd.DataFrame:
    """Distinct comments in a fixed order, one of median length first, labelled with five emotions or none."""
    frame = table("goemotions/train.tsv.gz").drop_duplicates("text").sample(frac=1, random_state=1)
    frame = frame.sort_values("text", key=lambda texts: texts.map(is_labelled), kind="stable")
    first = frame.labels.str.split(",").str[0]
    frame["label"] = first.where(first.isin(first.value_counts().index[:5]), "other")
    typical = (frame.text.str.len() - frame.text.str.len().median()).abs().idxmin()
    return frame.loc[[typical, *frame.index.drop(typical)], ["text", "label"]]


def comments(count: int) -> list[str]:
    assert count <= len(emotions())
    return list(emotions().text[:count])


@made_once(".jsonl")
def comments_file(path: Path, count: int) -> None:
    write_rows(path, ({"text": text} for text in comments(count)))


@made_once(".jsonl")
def labelled_file(path: Path, count: int) -> None:
    write_rows(path, emotions()[:count].to_dict("records"))


@made_once(".jsonl")
def questions_file(path: Path, count: int) -> None:
    """Long texts that are rich in findings."""
    texts = table("counsel_chat/questions.tsv").text.sample(count, random_state=1)
    write_rows(path, ({"text": text} for text in texts))


def posts(count: int) -> list[str]:
    """Posts and comments of r/depression, which the default model was not trained on."""
    texts = []
    for path in sorted((DATA / "text/reddit_depression_2010").glob("*.zst")):
        with zstandard.open(path, "r", dctx=zstandard.ZstdDecompressor(max_window_size=2**31)) as dump:
            texts += [row.get("body") or row.get("selftext") for row in map(orjson.loads, dump)]
    return random.Random(1).sample([text for text in texts if text and not text.startswith("[")], count)


@made_once("")
def model_without_exits(path: Path, _: int) -> None:
    """The default model, with every sentence going through every layer."""
    shutil.copytree(ROOT / "models/default", path)
    config = json.loads((path / "lowtide.json").read_text())
    assert "layers" not in config, "the peer runs all of the base's layers"
    config.pop("student", None)
    for early_exit in config.get("exits", []):
        early_exit.pop("limits", None)
    (path / "lowtide.json").write_text(json.dumps(config))


@made_once(".jsonl")
def posts_file(path: Path, count: int) -> None:
    write_rows(path, ({"text": text} for text in posts(count)))


@made_once(".jsonl")
def document_file(path: Path, count: int) -> None:
    write_rows(path, [{"text": " ".join(comments(count))}])


@made_once(".jsonl")
def chat_file(path: Path, count: int) -> None:
    turns = enumerate(comments(count))
    write_rows(path, ({"conversation": 1, "speaker": "AB"[i % 2], "text": text} for i, text in turns))


@made_once(".jsonl")
def diary_file(path: Path, count: int) -> None:
    days = pd.date_range("2000-01-01", periods=count).strftime("%Y-%m-%d")
    entries = zip(days, comments(count), strict=True)
    write_rows(path, ({"person": "a", "date": day, "text": text} for day, text in entries))


@made_once(".jsonl")
def writings_file(path: Path, n_people: int) -> None:
    """28 short writings a person, on average."""
    frame = table("thought_records_bdi/utterances.tsv")
    write_rows(
        path, frame[frame.person.isin(answers(n_people).person)][["person", "text"]].to_dict("records")
    )


@made_once(".jsonl")
def commenters_file(path: Path, count: int) -> None:
    write_rows(path, ({"person": f"p{i // 25}", "text": text} for i, text in enumerate(comments(count))))


def answers(n_people: int) -> pd.DataFrame:
    return table("thought_records_bdi/people.tsv")[:n_people]


@made_once(".csv")
def answers_file(path: Path, n_people: int) -> None:
    answers(n_people).to_csv(path, index=False)


def spliced(count: int) -> list[str]:
    """Any number of distinct sentences: the first half of one comment and the second of another."""
    words = [text.split() for text in [*emotions().text, *table("sad_stress/all.tsv").text]]
    heads = [" ".join(one[: len(one) // 2 + 1]) for one in words]
    tails = [" ".join(one[len(one) // 2 :]).rstrip(".") for one in words]
    rng = random.Random(1)
    return [f"{rng.choice(heads)} {rng.choice(tails)}." for _ in range(count)]


@made_once(".zst")
def dump_file(path: Path, count: int) -> None:
    """In the layout of a Reddit dump, with three sentences a comment and five comments an author."""
    sentences, rng = spliced(3 * count), random.Random(1)
    unused = {f"another_member_{i}": UNUSED_MEMBERS[i % len(UNUSED_MEMBERS)] for i in range(44)}
    with zstandard.open(path, "wb") as dump:
        for i in range(count):
            comment = {
                "author": f"user{rng.randrange(count // 5 + 1)}",
                "body": " ".join(sentences[3 * i : 3 * i + 3]),
                "created_utc": 1_600_000_000 + i,
                "id": f"c{i}",
                "link_id": f"t3_p{i // 10}",
                "subreddit": "all",
            }
            dump.write(orjson.dumps(comment | unused, option=orjson.OPT_APPEND_NEWLINE))


@made_once(".jsonl")
def sentences_file(path: Path, count: int) -> None:
    """As `corpus curate` writes them."""
    rows = enumerate(spliced(count))
    write_rows(path, ({"id": i, "person": f"p{i // 5}", "source": "a.zst", "text": text} for i, text in rows))


@made_once(".jsonl")
def labelled_sentences_file(path: Path, count: int) -> None:
    """Numbered, so that no two authors are tied by a sentence."""
    rng, rows = random.Random(1), read_rows(sentences_file(count))
    write_rows(
        path, (row | {"text": f"{row['text']} {row['id']}", "label": rng.choice("aabc")} for row in rows)
    )


@made_once(".wav")
def recording_file(path: Path, duration_s: int) -> None:
    speech, rate_hz = soundfile.read(DATA / "speech/mfa-spontaneous/cold_corpus3.flac", dtype="int16")
    assert rate_hz == RATE_HZ
    soundfile.write(path, np.resize(speech, duration_s * RATE_HZ), RATE_HZ)


@made_once("")
def interview_folder(path: Path, duration_s: int) -> None:
    """Each turn has a question of two seconds, and then an answer of some 25 words."""
    path.mkdir()
    os.link(recording_file(duration_s), path / "talk.wav")
    said, turns = comments(2 * duration_s // TURN_S), []
    for turn, start_s in enumerate(range(0, duration_s, TURN_S)):
        turns.append((start_s, start_s + 2, "Interviewer", "And how has that been for you?"))
        turns.append((start_s + 2, start_s + TURN_S, "Participant", " ".join(said[2 * turn : 2 * turn + 2])))
    columns = ["start_time", "stop_time", "speaker", "value"]
    pd.DataFrame(turns, columns=columns).to_csv(path / "talk.csv", index=False)


@made_once("")
def corpus_folder(path: Path, n_people: int) -> None:
    """Invented interviews in DAIC-WOZ's layout, of which `n_people` are for training."""
    options = f"--people {n_people * 3 // 2} --responses 50 --seconds 1 --varying 73"
    output_of(sys.executable, ROOT / "tests/jobs/interview/make_corpus.py", path, *options.split())
    for archive in path.glob("*.zip"):
        zipfile.ZipFile(archive).extractall(path)
        archive.unlink()


def request_file(rows: Path) -> Path:
    """The rows of a file, as a request to the library or the server."""
    path = rows.with_suffix(".request")
    path.write_text(json.dumps({"rows": read_rows(rows)}))
    return path
