"""scripts/check-layers passes this tree, and fails each kind of breach."""

import shutil
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]

BREACHES = [
    ("src/base/new.c", '#include "model/hub.h"', "does not let base/ use this"),
    ("src/datasets/corpus/new.c", '#include "jobs/history/scale.h"', "does not let datasets/ use this"),
    ("src/datasets/bws/new.c", '#include "datasets/../output/page.h"', "does not let datasets/ use this"),
    ("src/jobs/utterance/new.c", '#include "jobs/history/scale.h"', "does not let jobs/utterance/ use this"),
    ("src/jobs/history/new.c", '#include "train/metrics.h"', "includes nothing that fits"),
    ("src/predict/new.c", '#include "recipes/recipes.h"', "includes nothing that fits"),
    ("src/output/new.c", "#include <cli/cli.h>", "does not let output/ use this"),
    ("server/new.c", '#include "cli/cli.h"', "does not let server/ use this"),
    ("api/new.c", '#include "server/http.h"', "does not let api/ use this"),
    ("src/voice/new.c", "#include <immintrin.h>", "belongs in src/kernels"),
    ("src/io/new.c", 'fprintf(stderr, "x");', "only cli/ may print"),
    ("api/other.c", "exit(1);", "only cli/ may print or exit"),
]


def check(tree):
    result = subprocess.run([SOURCE / "scripts/check-layers", tree], capture_output=True, text=True)
    assert not result.stderr
    return result.returncode, result.stdout


def test_the_tree_keeps_to_its_layers():
    assert check(SOURCE) == (0, "")


def test_each_breach_of_the_layers_is_named():
    for folder in ("src", "api", "cli", "server", "include", "docs"):
        shutil.copytree(SOURCE / folder, folder)
    for path, line, _ in BREACHES:
        Path(path).write_text(line + "\n")
    Path("src/unlisted").mkdir()
    Path("src/base/hen.c").write_text('#include "base/egg.h"\n')
    Path("src/base/egg.c").write_text('#include "base/hen.h"\n')
    page = Path("docs/architecture.md")
    page.write_text(page.read_text().replace("| `src/text/` |", "| `src/text/` | | train |"))
    status, output = check(".")
    assert status == 1
    for path, _, rule in BREACHES:
        assert any(line.startswith(f"{path}:1: ") and rule in line for line in output.splitlines()), path
    assert "src/unlisted/: " in output and "text/ uses train, which is not below it" in output
    assert any(
        "in a circle" in line and "base/hen" in line and "base/egg" in line for line in output.splitlines()
    )
