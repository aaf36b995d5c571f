"""Comments a second from a Reddit dump, beside the usual Python loops.

python bench/read.py COMMENTS.zst

The comments are repeated to about 60,000: as they are, and padded to the 50 members of a recent dump.
"""

import argparse
import html
import io
import json
import subprocess
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import orjson
import zstandard

BUILD = Path(__file__).resolve().parent.parent / "build"
N_COMMENTS = 60_000
PADDING: list[object] = [None, False, None, False, 0, "t2_abcdef", None, False, "public", 1600000000, []]


def lines(path: Path) -> Iterator[str]:
    decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
    with decompressor.stream_reader(path.open("rb"), read_across_frames=True) as stream:
        yield from io.TextIOWrapper(stream, encoding="utf-8")


def read_in_python(path: Path, parse: Callable[[str], Any]) -> int:
    """Less than Lowtide does: it marks no quotes or links."""
    rows = map(parse, lines(path))
    return sum(1 for _ in ((r["author"], float(r["created_utc"]), html.unescape(r["body"])) for r in rows))


def read_in_lowtide(path: Path) -> int:
    return int(subprocess.check_output([BUILD / "bench" / "read-records", path]))


def write_dump(path: Path, comments: list[dict[str, object]], n_members: int) -> None:
    padding = {f"another_member_{i}": PADDING[i % len(PADDING)] for i in range(n_members - len(comments[0]))}
    text = "".join(json.dumps(comment | padding, separators=(",", ":")) + "\n" for comment in comments)
    path.write_bytes(zstandard.compress(text.encode(), 1) * (N_COMMENTS // len(comments)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    source = lines(parser.parse_args().dump)
    comments = [json.loads(line) for line, _ in zip(source, range(N_COMMENTS), strict=False)]
    subprocess.run(["ninja", "-C", BUILD, "bench/read-records"], check=True, stdout=subprocess.DEVNULL)
    readers: dict[str, Callable[[Path], int]] = {
        "lowtide": read_in_lowtide,
        "json": partial(read_in_python, parse=json.loads),
        "orjson": partial(read_in_python, parse=orjson.loads),
    }
    count = N_COMMENTS // len(comments) * len(comments)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "comments.zst"
        for n_members in (len(comments[0]), 50):
            write_dump(path, comments, n_members)
            for name, read in readers.items():
                seconds = min(timeit.repeat(partial(read, path), number=1, repeat=2))
                print(f"{n_members} members, {name}: {count / seconds:,.0f} comments/s")


if __name__ == "__main__":
    main()
