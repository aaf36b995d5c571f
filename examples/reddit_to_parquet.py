"""From Reddit dumps to two Parquet tables: a row for each writing, and a PHQ-9 estimate for each person.

    spark-submit reddit_to_parquet.py OUTPUT DUMP...

A dump is JSON Lines, plain or .zst, at a path that every executor can read. Posts and comments can be mixed.
"""

import os
import subprocess
import sys
from collections.abc import Iterator

import lowtide.spark
from pyspark.sql import DataFrame, SparkSession, functions

FIELDS = (
    "id string, author string, subreddit string, created_utc string, title string, selftext string, "
    "body string, crosspost_parent_list array<struct<title: string>>"
)


def dump_lines(path: str) -> Iterator[str]:
    """Hadoop's codec cannot read the 2 GiB window that the dumps are packed with."""
    command = ["zstd", "--decompress", "--stdout", "--force", "--long=31", "--", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as zstd:
        yield from zstd.stdout or ()
    if zstd.returncode != 0:
        raise OSError(f"{path} could not be read to its end")


def read_dumps(spark: SparkSession, paths: list[str]) -> DataFrame:
    lines = spark.sparkContext.parallelize(paths, len(paths)).flatMap(dump_lines)
    rows = spark.read.json(lines, schema=FIELDS, mode="FAILFAST")
    # A dump is unpacked by one task, so its rows are shared out before the work.
    return (
        rows.withColumn("body", functions.coalesce("body", "selftext"))
        .drop("selftext")
        .repartition(4 * spark.sparkContext.defaultParallelism, "id")
    )


def convert(spark: SparkSession, output: str, paths: list[str]) -> None:
    writings = read_dumps(spark, [os.path.abspath(path) for path in paths])
    lowtide.spark.analyze(writings).write.parquet(f"{output}/writings")
    stored = spark.read.parquet(f"{output}/writings").select(*writings.columns)
    lowtide.spark.history(stored, scale="phq9").write.parquet(f"{output}/people")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    convert(SparkSession.builder.appName("lowtide").getOrCreate(), sys.argv[1], sys.argv[2:])
