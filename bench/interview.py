"""The interview recipes at their default sizes on invented corpora, and their speed beside pandas.

python bench/interview.py recipes   held-out ROC AUC of every recipe, for each kind of cue
python bench/interview.py speed     the context-free audio model, from COVAREP files to a fitted model
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RECIPES = [
    "audio",
    "audio-weighted",
    "audio-lstm",
    "text",
    "text-weighted",
    "text-lstm",
    "fusion",
    "evidence",
]
CUES = ["level", "order", "split", "question", "shuffled"]


def make_corpus(folder: Path, options: str) -> None:
    subprocess.run(
        [sys.executable, ROOT / "tests/interview/make_corpus.py", folder, *options.split()], check=True
    )


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def held_out_auc(lowtide: Path, corpus: Path, recipe: str, options: list[str]) -> float:
    model = corpus.parent / "model"
    labels = corpus / "train_split.csv"
    run(
        lowtide,
        "train",
        f"interview-{recipe}",
        corpus,
        "--labels",
        labels,
        "--folds",
        "0",
        "-o",
        model,
        *options,
    )
    rows = map(
        json.loads, run(lowtide, "evaluate", corpus / "dev_split.csv", corpus, "--model", model).splitlines()
    )
    return float(
        next(r["value"] for r in rows if r["output"] == "held_out" and r["measure"] == "roc_auc_macro")
    )


def score_recipes(args: argparse.Namespace, scratch: Path) -> None:
    print("| Cue | " + " | ".join(args.recipes) + " |")
    for cue in args.cues:
        corpus = scratch / cue
        shuffled = "--cue level --shuffle" if cue == "shuffled" else f"--cue {cue}"
        make_corpus(corpus, f"{shuffled} --people 240 --responses 16 --varying 20 --seed {args.seed}")
        figures = [
            held_out_auc(args.lowtide, corpus, recipe, args.options.split()) for recipe in args.recipes
        ]
        print(f"| {cue} | " + " | ".join(f"{figure:.2f}" for figure in figures) + " |", flush=True)


def fit_with_pandas(corpus: Path) -> float:
    """Seconds for the same work as notebooks do it, without the imports."""
    import numpy as np
    import pandas as pd
    from scipy import stats
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    warnings.simplefilter("ignore")
    started = time.perf_counter()
    labels = pd.read_csv(corpus / "train_split.csv")
    rows, targets = [], []
    for number, score in zip(labels.Participant_ID, labels.PHQ8_Score, strict=True):
        covarep, formants, transcript = (
            next(corpus.rglob(f"{number}_{end}.csv")) for end in ("COVAREP", "FORMANT", "TRANSCRIPT")
        )
        frames = pd.concat(
            [pd.read_csv(path, header=None) for path in (covarep, formants)], axis=1
        ).to_numpy()
        turns = pd.read_csv(transcript, sep="\t").query("speaker == 'Participant'").iloc[1:-1]
        for start, stop in zip(turns.start_time, turns.stop_time, strict=True):
            part = frames[round(100 * start) : round(100 * stop)]
            functions = (np.mean, np.max, np.min, np.median, np.std, stats.skew, stats.kurtosis)
            rows.append(np.concatenate([function(part, axis=0) for function in functions]))
            targets.append(score >= 10)
    features = StandardScaler().fit_transform(np.nan_to_num(np.array(rows), posinf=0, neginf=0))
    learner = LogisticRegression(penalty="l1", C=0.05, solver="liblinear", class_weight="balanced")
    kept = np.abs(learner.fit(features, targets).coef_[0]) > 1e-4
    kept |= np.abs(features.T @ stats.zscore(np.array(targets, float))) / len(targets) >= 0.1
    learner.fit(features[:, kept], targets)
    return time.perf_counter() - started


def time_training(args: argparse.Namespace, scratch: Path) -> None:
    corpus = scratch / "corpus"
    make_corpus(corpus, "--people 24 --responses 50 --seconds 6 --varying 73")
    for path in corpus.glob("*.zip"):
        zipfile.ZipFile(path).extractall(corpus)
        path.unlink()
    started = time.perf_counter()
    labels = corpus / "train_split.csv"
    run(
        args.lowtide,
        "train",
        "interview-audio",
        corpus,
        "--labels",
        labels,
        "--folds",
        "0",
        "-o",
        scratch / "model",
    )
    ours = time.perf_counter() - started
    peer = fit_with_pandas(corpus)
    print(f"lowtide {ours:.2f} s; pandas, SciPy and scikit-learn {peer:.2f} s; {peer / ours:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["recipes", "speed"])
    parser.add_argument("--lowtide", type=Path, default=ROOT / "build/lowtide")
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=RECIPES)
    parser.add_argument("--cues", nargs="+", choices=CUES, default=CUES)
    parser.add_argument("--seed", type=int, default=1, help="of the corpora")
    parser.add_argument("--options", default="", help="further options for `lowtide train`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (score_recipes if args.job == "recipes" else time_training)(args, Path(scratch))


if __name__ == "__main__":
    main()
