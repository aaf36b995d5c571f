"""The manual's pages, and the commands that they show."""

import re
import shlex
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
MANUAL = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
PAGES = [*MANUAL, SOURCE / "CHANGELOG.md", SOURCE / "training/README.md", *SOURCE.glob("models/*/*.md")]


def blocks(page, language):
    """The fenced blocks in that language, but for those under `<!-- not run: REASON -->`."""
    found = re.findall(r"^(<!-- not run: [^\n]+ -->\n)?```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    return [code for excuse, name, code in found if name == language and not excuse]


def mentioned_commands(page):
    """The words after each `lowtide`, in any block or inline code."""
    text = page.read_text().replace("\\\n", " ")
    for found in re.finditer(r"(?:^ *|[`|] ?|build/)lowtide ([a-z][^`|#\n]*)", text, re.M):
        if not found[0].startswith("lowtide =") and found[1].count('"') % 2 == 0:
            yield shlex.split(found[1].replace("'", ""))
