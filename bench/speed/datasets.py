"""Rows for `lowtide corpus` and `lowtide bws`."""

import configparser
import functools
import html
import io
import json
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
import polars as pl
import pycld2
import zstandard
from gensim import models, utils
from scipy import sparse

from . import bws_peers, inputs, peer_servers
from .client import peak_mb, post, send_all, serving
from .encoders import DISTILBERT, fastest
from .rows import Peer, Row, on
from .texts import SENTENCE_END
from .timing import CORES, LOWTIDE, ROOT, Cost, best_seconds, output_of

NAME_MODEL = "dslim/bert-base-NER"
LINK_OR_CONTACT = re.compile(r"https?://|www\.|\bu/\w|@\w|\d(?:[ .-]?\d){6}")
SEEDS = ["tired", "sad", "work"]


def curated(dump: Path) -> Iterator[dict[str, Any]]:
    """The same steps as a lab's script takes them, with a fixed limit on length."""
    seen, people = set(), dict[str, int]()
    for comment in map(orjson.loads, io.BufferedReader(zstandard.open(dump, "rb"))):
        if comment["body"] in ("[deleted]", "[removed]") or comment["author"] == "AutoModerator":
            continue
        person, body = people.setdefault(comment["author"], len(people)), html.unescape(comment["body"])
        if pycld2.detect(body)[2][0][1] not in ("en", "un"):
            continue
        for text in SENTENCE_END.split(body):
            words = hash(text.lower())
            if text.count(" ") < 40 and words not in seen and not LINK_OR_CONTACT.search(text):
                seen.add(words)
                yield {"id": len(seen), "person": person, "text": text}


def curation(count: int) -> Peer:
    dump = inputs.dump_file(count)
    return Peer("orjson, re, pycld2", lambda: inputs.write_rows(Path("peer.jsonl"), curated(dump)))


def name_finding(count: int) -> Peer:
    """Reads the sentences that Lowtide's name model gets."""
    rows = output_of(LOWTIDE, "corpus", "curate", inputs.dump_file(count), "--keep=names").splitlines()
    encoder, texts = fastest(NAME_MODEL, raced_as=DISTILBERT), [json.loads(row)["text"] for row in rows]
    return Peer(encoder.runtime, lambda: encoder.score(texts))


def word2vec(count: int) -> Peer:
    path = inputs.sentences_file(count)

    def work() -> None:
        sentences = [utils.simple_preprocess(row["text"]) for row in inputs.read_rows(path)]
        vectors = models.Word2Vec(sentences, workers=CORES).wv
        for seed in filter(vectors.has_index_for, SEEDS):
            vectors.most_similar(seed)

    return Peer("gensim", work)


def rule_columns(column: str) -> dict[str, pl.Expr]:
    """Whether each of the default rules applies to the whole text."""
    rules = configparser.ConfigParser()
    rules.read(next((ROOT / "rules").glob("*.ini")))

    def has(*lists: str) -> pl.Expr:
        words = [word.strip().replace("*", r"\w*") for word in ",".join(lists).split(",") if word.strip()]
        return pl.col(column).str.contains(rf"(?i-u)\b({'|'.join(words)})\b")

    return {
        name: has(rule["seeds"], rule.get("words", ""))
        & (has(rule["require"]) if "require" in rule else True)
        & (~has(rule["deny"]) if "deny" in rule else True)
        for name, rule in rules.items()
        if "seeds" in rule
    }


def labelling(path: Path, column: str) -> Peer:
    labels = pl.concat_list(
        pl.when(applies).then(pl.lit(name)) for name, applies in rule_columns(column).items()
    )
    return Peer(
        "Polars",
        lambda: pl.scan_ndjson(path).with_columns(labels=labels.list.drop_nulls()).sink_ndjson("peer.jsonl"),
    )


def splitting(count: int) -> Peer:
    """Keeps authors and duplicates together, and leaves the labels' balance to chance."""
    path = inputs.labelled_sentences_file(count)

    def work() -> None:
        frame = pl.read_ndjson(path)
        wording = pl.col("text").str.to_lowercase().str.replace_all(r"\W+", "").hash()
        keys = frame.select(wording, pl.col("person").hash())
        wordings, people = (column.rank("dense").to_numpy() for column in keys)
        ties = sparse.coo_array((np.ones(count), (wordings, people + count)), (2 * count + 1,) * 2)
        n_groups, groups = sparse.csgraph.connected_components(ties, directed=False)
        sides = np.random.default_rng(1).choice(3, n_groups, p=[0.72, 0.08, 0.2])[groups[wordings]]
        frame.with_columns(split=pl.Series(["train", "dev", "test"]).gather(sides)).write_ndjson("peer.jsonl")

    return Peer("Polars, SciPy; does not balance labels, and holds all text in memory", work)


def designing(count: int) -> Peer:
    path = inputs.comments_file(count)

    def work() -> None:
        texts, design = (
            np.array([row["text"] for row in inputs.read_rows(path)], object),
            bws_peers.search_design(count),
        )
        pd.DataFrame(np.c_[design, texts[design]]).to_csv("peer.csv")

    return Peer("the best of 100 random designs, NumPy", work)


@inputs.made_once(".csv")
def judgements_file(path: Path, n_items: int) -> None:
    """Each of a design's questions, judged by three annotators."""
    rng = np.random.default_rng(1)
    questions = np.tile(bws_peers.random_design(n_items, rng), (3, 1))
    felt = rng.normal(size=n_items)[questions] + rng.normal(size=questions.shape)
    chosen = np.take_along_axis(questions, np.c_[felt.argmax(1), felt.argmin(1)], 1)
    pd.DataFrame(np.c_[questions, chosen], columns=bws_peers.COLUMNS).to_csv(path, index=False)


def judgements(count: int, token: str = "") -> list[bytes]:
    return [post("/api/judge", {"question": i + 1, "best": 1, "worst": 2}, token) for i in range(count)]


@inputs.made_once(".csv")
def design_file(path: Path, n_items: int) -> None:
    output_of(LOWTIDE, "bws", "design", inputs.comments_file(n_items), "--output", path)


def annotating(count: int) -> Cost:
    """One annotator gives that many answers, in a study of as many items. All runs go to one server."""
    with tempfile.TemporaryDirectory(dir=".") as folder, open(f"{folder}/links", "a") as links:
        study = f"{folder}/study.db", f"--design={design_file(max(count, 100))}", "--annotator=a"
        with serving(LOWTIDE, "bws", "serve", *study, "--quiet", "--port", output=links) as (port, pid):
            while not (tokens := re.findall(r"#(\w+)\W", Path(links.name).read_text()))[1:]:
                time.sleep(0.01)
            requests = judgements(count, tokens[-1])
            return Cost(best_seconds(lambda: send_all(port, requests, 1)), peak_mb(pid))


def annotation_site(count: int) -> Peer:
    port = peer_servers.start(
        "/api/judge", functools.partial(peer_servers.annotation, inputs.comments(count))
    )
    return Peer(
        "FastAPI, SQLite; checks no annotator's link", functools.partial(send_all, port, judgements(count), 1)
    )


DUMP, SENTENCES = inputs.dump_file, inputs.sentences_file
ROWS = [
    Row(
        "corpus-curate",
        "`--keep names`",
        on(DUMP, "corpus curate", "--keep=names"),
        curation,
        "comments",
        20_000,
    ),
    Row(
        "corpus-names",
        "`curate`",
        on(DUMP, "corpus curate"),
        name_finding,
        "comments",
        50,
    ),
    Row(
        "corpus-expand",
        "5 epochs",
        on(SENTENCES, "corpus expand", "--epochs=5", f"--word={','.join(SEEDS)}"),
        word2vec,
        "sentences",
        50_000,
        small=100,
    ),
    Row(
        "corpus-label",
        "",
        on(SENTENCES, "corpus label"),
        lambda count: labelling(SENTENCES(count), "text"),
        "sentences",
        50_000,
    ),
    Row(
        "corpus-label-dump",
        "",
        on(DUMP, "corpus label"),
        lambda count: labelling(DUMP(count), "body"),
        "comments",
        20_000,
    ),
    Row(
        "corpus-split",
        "",
        on(inputs.labelled_sentences_file, "corpus split"),
        splitting,
        "sentences",
        50_000,
        small=100,
    ),
    Row(
        "bws-design",
        "",
        on(inputs.comments_file, "bws design", output="design.csv"),
        designing,
        "items",
        2000,
        small=20,
    ),
    Row("bws-serve", "", annotating, annotation_site, "answers", 200, warm=True),
    Row(
        "bws-score",
        "",
        on(judgements_file, "bws score"),
        lambda count: Peer("NumPy, SciPy", functools.partial(bws_peers.score, judgements_file(count))),
        "items",
        2000,
        small=20,
    ),
]
