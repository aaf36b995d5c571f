"""Best-Worst Scaling: speed beside NumPy and SciPy, and what the length rule costs in a simulation.

python bench/bws.py speed JUDGEMENTS.tsv     item1..item4, best, worst
python bench/bws.py simulate ITEMS.tsv       a table with `text`
"""

import argparse
import io
import subprocess
import time
from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import pearsonr, spearmanr

LOWTIDE = Path(__file__).resolve().parent.parent / "build" / "lowtide"
ITEMS = ["item1", "item2", "item3", "item4"]
N_SPLITS, PRIOR_VARIANCE = 100, 4
Array: TypeAlias = NDArray[Any]


def lowtide(*arguments: object, table: str | None = None) -> bytes:
    command = [str(LOWTIDE), "bws", *map(str, arguments), "--format=csv", "--quiet"]
    return subprocess.check_output(command, input=(table or "").encode())


def read(table: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(table))


def counting_scores(rows: Array, n_items: int) -> Array:
    best, worst = (np.bincount(rows[:, column], minlength=n_items) for column in (4, 5))
    return (best - worst) / np.maximum(np.bincount(rows[:, :4].ravel(), minlength=n_items), 1)


def split_half(rows: Array, n_items: int) -> float:
    random = np.random.default_rng(1)
    question = np.unique(np.sort(rows[:, :4]), axis=0, return_inverse=True)[1].ravel()
    correlations = []
    for _ in range(N_SPLITS):
        order = np.argsort(question + random.random(len(rows)))
        halves = [counting_scores(rows[order[start::2]], n_items) for start in (0, 1)]
        correlations.append((pearsonr(*halves)[0], spearmanr(*halves)[0]))
    return float(np.mean(correlations, axis=0)[0])


def strengths(rows: Array, n_items: int) -> Array:
    """The same model and scaling as Lowtide's, without standard errors."""
    places = np.ascontiguousarray(rows[:, :4].T)
    shown = np.bincount(places.ravel(), minlength=n_items)
    margin, scale = counting_scores(rows, n_items) * shown, 1 / np.sqrt(1 + shown)

    def loss(variables: Array) -> tuple[float, Array]:
        strength = variables * scale
        up, down = np.exp(strength)[places], np.exp(-strength)[places]
        total = up.sum(0) * down.sum(0) - 4
        expected = np.bincount(places.ravel(), ((up * down.sum(0) - down * up.sum(0)) / total).ravel())
        value = np.log(total).sum() + strength @ (strength / (2 * PRIOR_VARIANCE) - margin)
        return value, (expected + strength / PRIOR_VARIANCE - margin) * scale

    return minimize(loss, np.zeros(n_items), jac=True, method="L-BFGS-B", tol=1e-13).x * scale


def score_in_python(path: Path) -> tuple[pd.Series, float]:
    codes, names = pd.factorize(pd.read_csv(path, sep="\t")[[*ITEMS, "best", "worst"]].to_numpy().ravel())
    rows = codes.reshape(-1, 6)
    return pd.Series(strengths(rows, len(names)), names), split_half(rows, len(names))


def best_time(job: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(2):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def speed(path: Path) -> None:
    own_s, own = best_time(lambda: lowtide("score", path))
    peer_s, (peer, reliability) = best_time(lambda: score_in_python(path))
    gap = (read(own).set_index("item").strength - peer).abs().max()
    print(f"lowtide {own_s:.3f} s; NumPy and SciPy {peer_s:.3f} s, imports left out; {peer_s / own_s:.1f}x")
    print(f"strengths differ by at most {gap:.4f}; NumPy's split-half r is {reliability:.3f}")


def judge(design: pd.DataFrame, truth: pd.Series, random: np.random.Generator) -> str:
    """One judgement a question, drawn from the maximum-difference model."""
    items, pairs = design[ITEMS].to_numpy(), np.array(list(permutations(range(4), 2)))
    values = truth.loc[items.ravel()].to_numpy().reshape(-1, 4)
    gaps = values[:, pairs[:, 0]] - values[:, pairs[:, 1]]
    chosen = np.take_along_axis(items, pairs[(gaps + random.gumbel(size=gaps.shape)).argmax(1)], 1)
    return str(design[ITEMS].assign(best=chosen[:, 0], worst=chosen[:, 1]).to_csv(index=False))


def simulate(path: Path) -> None:
    """True strengths have a deviation of 2, and correlate 0.5 with the rank of a text's length."""
    print("options, design s, r of score, r of strength, cover of the 95% interval")
    for options in ([], ["--mixed-sets=2"], ["--no-length-rule"]):
        design_s, table = best_time(partial(lowtide, "design", path, *options))
        design, random = read(table), np.random.default_rng(1)
        texts = (
            pd.concat(design.set_index(f"item{k}")[f"text{k}"] for k in range(1, 5)).groupby(level=0).first()
        )
        rank = texts.str.len().rank()
        truth = (rank - rank.mean()) / rank.std() + np.sqrt(3) * random.normal(size=len(rank))
        scores = read(lowtide("score", "-", table=judge(design, truth, random))).set_index("item")
        cover = ((scores.strength - truth + truth.mean()).abs() / scores.strength_se < 1.96).mean()
        figures = [design_s, scores.score.corr(truth), scores.strength.corr(truth), cover]
        print(" ".join(options) or "default", *(f"{figure:.3f}" for figure in figures), sep=", ")


def main() -> None:
    jobs = {"speed": speed, "simulate": simulate}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("table", type=Path)
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.table)


if __name__ == "__main__":
    main()
