"""Spark takes a minute, so these run only with LOWTIDE_TEST_SPARK=1 and spark-requirements.txt, as in CI."""

import importlib
import json
import os
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not os.environ.get("LOWTIDE_TEST_SPARK"), reason="set LOWTIDE_TEST_SPARK=1")

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/reddit_to_parquet.py"
TEXTS = [
    "I have not slept properly for weeks, and I lie awake every night.",
    "> I want to die\n\nPlease call someone &amp; stay safe.",
    "[removed]",
    "Nothing is fun any more, and some days I think about killing myself.",
    "The bus was late again.",
]


@pytest.fixture(scope="module")
def spark(package, tmp_path_factory):
    from pyspark.sql import SparkSession

    # A sanitizer's runtime must be loaded into the workers, and must not be into Java.
    worker = tmp_path_factory.mktemp("spark") / "python"
    preloaded = shlex.quote(os.environ.get("LD_PRELOAD", ""))
    worker.write_text(f'#!/bin/sh\nLD_PRELOAD={preloaded} exec {shlex.quote(sys.executable)} "$@"\n')
    worker.chmod(0o755)

    importlib.import_module("lowtide.spark")
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "3",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LD_PRELOAD", raising=False)
        patch.setenv("PYSPARK_PYTHON", str(worker))
        session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()


def filled(value):
    """Without its nulls: Spark gives every row every member."""
    if isinstance(value, dict):
        return {name: filled(inner) for name, inner in value.items() if inner is not None}
    return [filled(inner) for inner in value] if isinstance(value, list) else value


def by(key, rows):
    return {row[key]: filled(row) for row in rows}


def collected(frame):
    return [json.loads(json.dumps(row.asDict(recursive=True), default=str)) for row in frame.collect()]


def assert_same_scores(frame, expected):
    found, given = by("id", collected(frame)), ("person", "conversation", "speaker", "text")
    assert frame.count() == len(expected)
    for name, row in by("id", expected).items():
        scores = {key: value for key, value in row.items() if key not in given}
        assert {key: found[name].get(key) for key in scores} == scores


def unowned_sentences(rows):
    unowned = [row for row in rows if "(nobody)" in row["person"]]
    return {quote["sentence"] for row in unowned for quote in row["suicidal_sentences"]}


def test_spark_example_gives_the_rows_of_the_command(spark, command_rows):
    authors = ["ana", "ben", "[deleted]", "cleo"]
    dump = [
        {
            "id": f"c{i:02}",
            "author": authors[i % 4],
            "created_utc": 1700000000 + i * 9000,
            "body": TEXTS[i % 5],
        }
        for i in range(22)
    ] + [{"id": "p", "author": "ana", "created_utc": "1700000001", "title": "So tired", "selftext": TEXTS[0]}]
    writings, people = command_rows("analyze", dump), command_rows("history", dump)
    subprocess.run(["zstd", "--quiet", "--long=31", "rows.jsonl"], check=True)
    runpy.run_path(str(EXAMPLE))["convert"](spark, str(Path("out").resolve()), ["rows.jsonl.zst"])
    assert_same_scores(spark.read.parquet(str(Path("out/writings").resolve())), writings)
    found = collected(spark.read.parquet(str(Path("out/people").resolve())))
    named = [[row for row in rows if "(nobody)" not in row["person"]] for rows in (found, people)]
    assert len(named[0]) == 3 and by("person", named[0]) == by("person", named[1])
    assert unowned_sentences(found) == unowned_sentences(people) != set()


def test_spark_tells_people_apart_as_the_library_does(spark, package):
    names = ["Ana", " Ana ", "ana", "ANA (Guest)", "007", "7", "7.0", "aB3x", "Ab3X"]
    frame = spark.createDataFrame(
        [{"who said": name, "text": f"I woke {i} times."} for i, name in enumerate(names)]
    )
    people = collected(package.spark.history(frame, person_column="who said"))
    assert sorted(row["window"]["writings"] for row in people) == [1, 1, 1, 2, 4]


def test_spark_keeps_conversations_whole_and_in_order(spark, package, command_rows):
    said = [
        ("assistant", "Do you sleep well?"),
        ("user", "Not at all."),
        ("user", TEXTS[3]),
        ("user", TEXTS[4]),
    ]
    rows = [
        {"id": 4 * chat + turn, "conversation": f"c{chat}" if chat else None, "role": role, "text": text}
        for chat in range(3)
        for turn, (role, text) in enumerate(said)
    ]
    frame = spark.createDataFrame(rows[::-1])
    scored = package.spark.analyze(frame, order_by="id", explain=True, threshold=1)
    assert_same_scores(scored, command_rows("analyze", rows, "--explain", "--threshold=1"))
    with pytest.raises(package.UsageError, match="order_by"):
        package.spark.analyze(frame)
    with pytest.raises(package.UsageError, match="prefix"):
        package.spark.analyze(scored, order_by="id")


def test_spark_takes_auto_for_its_shuffle_partitions(spark, package, monkeypatch):
    """Only Databricks lets that be set."""
    kind, real = type(spark.conf), type(spark.conf).get
    monkeypatch.setattr(
        kind,
        "get",
        lambda self, key, *rest: "auto" if key.endswith("shuffle.partitions") else real(self, key, *rest),
    )
    frame = spark.createDataFrame([{"person": "ana", "text": TEXTS[0]}])
    assert package.spark.history(frame).rdd.getNumPartitions() == 200
