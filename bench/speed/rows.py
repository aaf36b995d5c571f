"""What a row of the table is, and how it is measured."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .timing import Cost, best_seconds, command

# A peer that needs longer than this for the usual input is not given ten times as much.
SLOW_PEER_S = 0.3


class Peer(NamedTuple):
    """Loaded and ready. `work` does the job, or that `share` of it."""

    name: str
    work: Callable[[], object]
    share: float = 1


@dataclass(frozen=True)
class Row:
    """Both sides are functions of the input's size, and work in a scratch folder."""

    name: str
    job: str  # what the name leaves unsaid
    ours: Callable[[int], Cost]
    peer: Callable[[int], Peer]
    unit: str = ""  # without one, the job has a single size
    usual: int = 1
    small: int = 1
    warm: bool = False  # Lowtide is loaded already, like the peer, so the small input compares too


class Result(NamedTuple):
    sizes: list[int]
    costs: list[Cost]
    peer: str
    peer_s: list[float | None]


def on(
    make: Callable[[int], Path], name: str, *options: str, output: str = "result.jsonl"
) -> Callable[[int], Cost]:
    """A command on the input that `make` gives."""
    return lambda size: command(*name.split(), make(size), *options, output=output)


def measure(row: Row, longest_s: float) -> Result:
    """Lowtide goes first, since a peer's idle threads may spin."""
    sizes = [row.small, row.usual] if row.unit else [1]
    costs = [row.ours(size) for size in sizes]
    if row.unit and 10 * costs[1].seconds < longest_s:
        sizes.append(10 * row.usual)
        costs.append(row.ours(sizes[2]))
    names: list[str] = []
    peer_s: list[float | None] = [None] * len(sizes)
    for index, size in enumerate(sizes):
        if (index == 0 and row.unit and not row.warm) or (index == 2 and (peer_s[1] or 0) > SLOW_PEER_S):
            continue
        peer = row.peer(size)
        peer_s[index] = best_seconds(peer.work) / peer.share
        names.append(peer.name)
    return Result(sizes, costs, "; ".join(dict.fromkeys(names)), peer_s)
