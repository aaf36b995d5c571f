"""python_calls.py JOB INPUT SECONDS: repeats a call of the Python package, and prints its best time."""

import functools
import importlib
import json
import sys
import time
from pathlib import Path


def main() -> None:
    job, path, repeat_for_s = sys.argv[1:]
    lowtide = importlib.import_module("lowtide")
    given: object = path
    if job != "voice":
        rows = [json.loads(line) for line in Path(path).read_bytes().splitlines()]
        given = rows if job == "history" else [row["text"] for row in rows]
        getattr(lowtide, job)("Loads the model.")
    call, times = functools.partial(getattr(lowtide, job), given), list[float]()
    while sum(times[1:]) < float(repeat_for_s):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main()
