"""How Lowtide and its peers are timed: the best of a first run and all that start within REPEAT_FOR_S."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LOWTIDE_BUILD", ROOT / "build"))
LOWTIDE = str(BUILD / "lowtide")
CORES = len(os.sched_getaffinity(0))
REPEAT_FOR_S, MAX_RUNS = 0.8, 10
# A first run pays for cold caches and fresh memory, so it is the only one just where it is this long.
LONG_RUN_S = 8


class Cost(NamedTuple):
    seconds: float
    peak_mb: float | None = None


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(measure: Callable[[], Cost]) -> Cost:
    costs = [measure()]
    while (
        costs[0].seconds < LONG_RUN_S
        and sum(cost.seconds for cost in costs[1:]) < REPEAT_FOR_S
        and len(costs) < MAX_RUNS
    ):
        costs.append(measure())
    return min(costs)


def best_seconds(work: Callable[[], object]) -> float:
    return best_of(lambda: Cost(seconds(work))).seconds


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise RuntimeError(done.stderr.strip() or f"exit status {done.returncode}")
    return done.stdout


def run_process(*command: object) -> tuple[Cost, str]:
    """Under GNU time, because a child of this process would count Python's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        output = output_of("time", "--format=%M", f"--output={usage.name}", *command)
        return Cost(time.perf_counter() - start, int(usage.read()) / 1024), output


def command(*arguments: object, output: str | None = "result.jsonl") -> Cost:
    """A whole Lowtide command, from its start until its result is in a file or folder of that name."""

    def once() -> Cost:
        with tempfile.TemporaryDirectory(dir=".") as folder:
            options = ["--quiet", f"--output={folder}/{output}"] if output else []
            return run_process(LOWTIDE, *arguments, *options)[0]

    return best_of(once)


def self_timed(*program: object) -> Cost:
    """A program that repeats a call for as many seconds as its last argument says, and prints its best."""
    cost, output = run_process(*program, REPEAT_FOR_S)
    return Cost(float(output), cost.peak_mb)
