"""Writes results as Markdown, between the markers of docs/benchmarks.md."""

import importlib.metadata
import re
from pathlib import Path

from .rows import Result, Row
from .timing import CORES, ROOT

PAGE = ROOT / "docs/benchmarks.md"
START, END = "<!-- bench/table.py writes from here -->\n", "<!-- to here -->\n"
HEAD = "| Row | Job | Input | Time | Growth | Peak, MB | Peer | Peer's time | Lead |\n" + "|---" * 9 + "|\n"
PACKAGES = "torch transformers onnxruntime openvino ctranslate2 scikit-learn gensim openTSNE spacy polars"
PACKAGES += " pandas praat-parselmouth opensmile fastapi pyspark"


def machine() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    family = f" (family {facts['cpu family']}, model {facts['model']})" if "cpu family" in facts else ""
    return f"Measured on {CORES} cores of: {facts.get('model name', 'an unnamed CPU')}{family}."


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.0995 else (1000 * seconds, "ms")
    return f"{value:.{2 if value < 0.995 else 1 if value < 9.95 else 0}f} {unit}"


def lead(ours_s: float, peer_s: float | None) -> str:
    if peer_s is None:
        return "-"
    return f"{peer_s / ours_s:.{1 if peer_s < 10 * ours_s else 0}f}x"


def line(row: Row, result: Result | str) -> str:
    """A result that is a string says why there is none."""
    if isinstance(result, str):
        return f"| `{row.name}` | {row.job} | | failed: {result.replace('|', '/')} | | | | | |\n"
    times = [cost.seconds for cost in result.costs]
    usual = min(1, len(times) - 1)
    cells = [
        f"`{row.name}`",
        row.job,
        f"{' / '.join(f'{size:,}' for size in result.sizes)} {row.unit}" if row.unit else "",
        " / ".join(map(duration, times)),
        f"{times[2] / times[1]:.1f}x" if len(times) == 3 else "",
        " / ".join(f"{cost.peak_mb:.0f}" for cost in result.costs[usual:] if cost.peak_mb),
        result.peer,
        duration(result.peer_s[usual] or 0),
        " / ".join(map(lead, times, result.peer_s)),
    ]
    return f"| {' | '.join(cells)} |\n"


def rewrite(areas: dict[str, list[Row]], lines: dict[str, str]) -> None:
    """Other rows keep their lines, if they were measured on the same kind of machine."""
    before, _, rest = PAGE.read_text().partition(START)
    old, _, after = rest.partition(END)
    if machine() in old:
        lines = {found[1]: found[0] for found in re.finditer(r"^\| `(.+?)` \|.*\n", old, re.M)} | lines
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in PACKAGES.split())
    parts = [f"{machine()}\n"]
    for title, rows in areas.items():
        if body := "".join(lines.get(row.name, "") for row in rows):
            parts.append(f"### {title}\n\n{HEAD}{body}")
    PAGE.write_text("\n".join([before + START, *parts, f"Peers: {versions}.\n", END + after]))
