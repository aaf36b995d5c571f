"""Rows for the library's other doors. Lowtide is loaded already, as the peers are."""

import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pyspark.sql import SparkSession, functions, types

from . import inputs, peer_servers
from .client import peak_mb, post, send_all, serving
from .encoders import DEFAULT_BASE, Encoder, winner
from .rows import Peer, Row
from .speech import functionals
from .texts import by_person, comments_peer
from .timing import BUILD, CORES, LOWTIDE, ROOT, Cost, best_seconds, self_timed

N_CLIENTS = 64
Maker = Callable[[int], Path]


def use_python_package() -> None:
    """The one in this tree, with the library that was built here."""
    os.environ["LOWTIDE_LIBRARY"] = str(BUILD / "api/liblowtide.so")
    os.environ["PYTHONPATH"] = f"{ROOT / 'python'}:{ROOT / 'bench'}"
    sys.path.insert(0, str(ROOT / "python"))


@inputs.made_once(".txt")
def lines_file(path: Path, count: int) -> None:
    path.write_text("\n".join(inputs.comments(count)))


def as_request(make: Maker) -> Maker:
    return lambda size: inputs.request_file(make(size))


def in_c(job: str, make: Maker) -> Callable[[int], Cost]:
    return lambda size: self_timed(BUILD / "bench/api-calls", job, make(size))


def in_python(job: str, make: Maker) -> Callable[[int], Cost]:
    def measure(size: int) -> Cost:
        use_python_package()
        return self_timed(sys.executable, "-m", "speed.python_calls", job, make(size))

    return measure


def served(requests: list[bytes]) -> Cost:
    with open("server.log", "w") as log, serving(LOWTIDE, "serve", "--port", output=log) as (port, pid):
        return Cost(best_seconds(lambda: send_all(port, requests, N_CLIENTS)), peak_mb(pid))


def in_one_request(job: str, make: Maker) -> Callable[[int], Cost]:
    return lambda size: served([post(f"/v1/{job}", inputs.request_file(make(size)).read_bytes())])


def messages(count: int, path: str = "/v1/analyze", member: str = "text") -> list[bytes]:
    return [post(path, {member: text}) for text in fully_read()[:count]]


@functools.cache
def fully_read() -> list[str]:
    """Single sentences of plain English, since the moderation route refuses what it cannot read whole."""
    plain = re.compile(r"[A-Za-z'’ ,]+ (the|to|and|you|is|that|of|it|for|this|was) [A-Za-z'’ ,]+[.!?]?")
    texts = [text for text in inputs.emotions().text if plain.fullmatch(text)]
    assert len(texts) >= 5000
    return texts


def fastapi(count: int) -> Peer:
    runtime, port = peer_servers.start_scoring(lone=count == 1)
    return Peer(f"FastAPI, {runtime}", functools.partial(send_all, port, messages(count), N_CLIENTS))


@functools.cache
def spark() -> Any:
    use_python_package()
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {
        "spark.master": f"local[{CORES}]",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": str(CORES),
        "spark.executorEnv.HF_HUB_OFFLINE": "1",
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


def spark_job(path: Path, transform: Callable[[Any], Any]) -> Callable[[], object]:
    """Run once on a little of it, so that every worker has loaded its model."""
    frame = spark().read.json(str(path)).repartition(CORES).cache()

    def run(rows: Any) -> None:
        transform(rows).write.format("noop").mode("overwrite").save()

    run(frame.limit(50).repartition(CORES))
    frame.count()
    return lambda: run(frame)


def in_spark(job: str, make: Maker) -> Callable[[int], Cost]:
    def measure(size: int) -> Cost:
        use_python_package()
        return Cost(
            best_seconds(spark_job(make(size), getattr(importlib.import_module("lowtide.spark"), job)))
        )

    return measure


@functools.cache
def worker_encoder(runtime: str) -> Encoder:
    return Encoder(DEFAULT_BASE, runtime, 1, 1)


def score_frames(runtime: str, frames: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    for frame in frames:
        yield frame.assign(scores=list(worker_encoder(runtime).score(list(frame.text))))


def scored(rows: Any, runtime: str) -> Any:
    schema = types.StructType([*rows.schema]).add("scores", types.ArrayType(types.FloatType()))
    return rows.mapInPandas(functools.partial(score_frames, runtime), schema)


def strongest_by_person(rows: Any, runtime: str) -> Any:
    strongest = (functions.max(functions.col("scores")[i]) for i in range(9))
    return scored(rows, runtime).groupBy("person").agg(*strongest)


def spark_peer(make: Maker, transform: Callable[[Any, str], Any], note: str = "") -> Callable[[int], Peer]:
    def prepare(size: int) -> Peer:
        runtime, _ = winner(DEFAULT_BASE, "sorted")
        job = spark_job(make(size), lambda rows: transform(rows, runtime))
        return Peer(f"`mapInPandas`, {runtime}{note}", job)

    return prepare


COMMENTS, WRITINGS, RECORDING = inputs.comments_file, inputs.writings_file, inputs.recording_file
on_comments = functools.partial(Row, peer=comments_peer, unit="comments", usual=500, warm=True)
COMMENTERS = inputs.commenters_file
on_commenters = functools.partial(on_comments, peer=functools.partial(by_person, make=COMMENTERS), small=25)
on_speech = functools.partial(Row, peer=functionals, unit="s", usual=60, warm=True)
ROWS = [
    on_comments("c-analyze", "", in_c("analyze", as_request(COMMENTS))),
    on_commenters("c-history", "", in_c("history", as_request(COMMENTERS))),
    on_comments("c-embed", "", in_c("embed", lines_file)),
    on_speech("c-voice", "", in_c("voice", RECORDING)),
    on_comments("python-analyze", "", in_python("analyze", COMMENTS)),
    on_commenters("python-history", "", in_python("history", COMMENTERS)),
    on_comments("python-embed", "", in_python("embed", COMMENTS)),
    on_speech("python-voice", "", in_python("voice", RECORDING)),
    on_comments("http-analyze", "one request", in_one_request("analyze", COMMENTS)),
    on_comments(
        "http-crowd",
        f"{N_CLIENTS} clients",
        lambda count: served(messages(count)),
        peer=fastapi,
    ),
    on_comments(
        "http-moderations",
        f"{N_CLIENTS} clients",
        lambda count: served(messages(count, "/v1/moderations", "input")),
        peer=fastapi,
    ),
    on_commenters("http-history", "one request", in_one_request("history", COMMENTERS)),
    on_comments(
        "spark-analyze",
        "",
        in_spark("analyze", COMMENTS),
        peer=spark_peer(COMMENTS, scored, "; bare scores, with no typed findings or evidence"),
        usual=1000,
    ),
    Row(
        "spark-history",
        "",
        in_spark("history", WRITINGS),
        peer=spark_peer(WRITINGS, strongest_by_person, "; no questionnaire or evidence"),
        unit="people",
        usual=32,
        warm=True,
    ),
]
