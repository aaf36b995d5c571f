"""Holds the quality of the classical learners against that of their peers.

    ninja -C build bench/learn-jobs
    python bench/learn.py JOB... [--table TABLE] [--rows N] [--only lowtide|peer]

extra_trees, random_forest and tsne make up their data. The other jobs read a tab-separated table, gzipped
or not, of text and then label.
"""

import argparse
import gzip
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gensim import matutils, models
from openTSNE import TSNE
from safetensors.numpy import load_file, save_file
from sklearn import datasets, ensemble, linear_model, model_selection, neighbors, preprocessing
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

PROGRAM = Path(__file__).resolve().parents[1] / "build/bench/learn-jobs"
THREADS = len(os.sched_getaffinity(0))


@dataclass
class Contest:
    given: dict[str, Any] | list[str]  # arrays, or lines of text
    peer: Callable[[], Any]
    measure: str
    quality: Callable[[Any], float]


def read_table(path: Path | None, rows: int | None) -> tuple[list[str], Any]:
    """Shuffled texts, already split into words for both sides, and their classes."""
    if path is None:
        raise SystemExit("this job needs --table")
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = [line.split("\t") for line in data.decode().removesuffix("\n").split("\n")[1:]]
    lines = [lines[i] for i in np.random.default_rng(1).permutation(len(lines))[:rows]]
    texts = [" ".join(re.findall(r"[a-z0-9]+", line[0].lower())) for line in lines]
    return texts, np.unique([line[1] for line in lines], return_inverse=True)[1]


def arrays(name: str, matrix: Any) -> dict[str, Any]:
    if isinstance(matrix, np.ndarray):
        return {name: matrix}
    entries = matrix.sorted_indices().tocoo()
    return {f"{name}.shape": [matrix.shape], f"{name}.entries": np.c_[entries.row, entries.col, entries.data]}


def forest(job: str, table: Path | None, rows: int | None) -> Contest:
    if job.startswith("sparse_"):
        texts, classes = read_table(table, rows)
        features = TfidfVectorizer().fit_transform(texts)
    else:
        features, classes = datasets.make_classification(
            rows or 25_000, 100, n_informative=20, n_classes=4, random_state=1
        )
    train, test, known, truth = model_selection.train_test_split(
        features, classes, test_size=0.2, random_state=1
    )
    kind = ensemble.ExtraTreesClassifier if job.endswith("extra_trees") else ensemble.RandomForestClassifier
    return Contest(
        arrays("train", train) | arrays("test", test) | {"classes": known[:, None]},
        lambda: kind(n_jobs=THREADS, random_state=1).fit(train, known).predict_proba(test),
        "held-out accuracy",
        lambda probabilities: float(np.mean(probabilities.argmax(1) == truth)),
    )


def tsne(_job: str, _table: Path | None, rows: int | None) -> Contest:
    points = datasets.make_classification(
        rows or 10_000, 30, n_informative=8, n_redundant=20, n_classes=10, class_sep=2, random_state=1
    )[0]

    def kept_neighbours(places: Any) -> float:
        before, after = (neighbors.kneighbors_graph(np.asarray(x), 10) for x in (points, places))
        return float(before.multiply(after).sum() / before.sum())

    return Contest(
        {"points": points},
        lambda: TSNE(n_jobs=THREADS, random_state=1).fit(points),
        "10 nearest kept",
        kept_neighbours,
    )


def lda(_job: str, table: Path | None, rows: int | None) -> Contest:
    counts = CountVectorizer(min_df=3, stop_words="english").fit_transform(read_table(table, rows)[0])
    train, test = model_selection.train_test_split(counts, test_size=0.1, random_state=1)
    corpus, held_out = (list(matutils.Sparse2Corpus(part, documents_columns=False)) for part in (train, test))
    # In float32, its default, gensim never learns a word that its first batch lacks.
    settings = {
        "dtype": np.float64,
        "num_topics": 25,
        "id2word": {i: str(i) for i in range(counts.shape[1])},
        "random_state": 1,
    }

    def perplexity(topics: Any) -> float:
        """gensim scores both sides: the bound of the held-out documents, without the topics' own term."""
        model = models.LdaModel(**settings)
        model.state.sstats = topics.T - model.eta
        model.sync_state()
        return float(np.exp((model.bound([]) - model.bound(held_out)) / test.sum()))

    return Contest(
        arrays("counts", train),
        lambda: models.LdaModel(corpus, passes=3, eval_every=None, **settings).state.get_lambda().T,
        "held-out perplexity",
        perplexity,
    )


def word2vec(job: str, table: Path | None, rows: int | None) -> Contest:
    texts = read_table(table, rows)[0]
    sentences = [text.split() for text in texts]

    def inflections(vectors: Any) -> float:
        common = set(vectors.index_to_key[:3000])
        pairs = [(word, word + end) for word in common for end in ("s", "ed", "ing") if word + end in common]
        return float(np.mean([vectors.rank(word, other) <= 50 for word, other in pairs]))

    return Contest(
        texts,
        lambda: models.Word2Vec(sentences, sg=job == "skip_gram", workers=THREADS).wv,
        "inflections among the 50 nearest",
        inflections,
    )


def doc2vec(_job: str, table: Path | None, rows: int | None) -> Contest:
    texts, classes = read_table(table, rows)
    documents = [models.doc2vec.TaggedDocument(text.split(), [i]) for i, text in enumerate(texts)]

    def peer() -> Any:
        model = models.Doc2Vec(documents, window=3, min_count=3, epochs=20, workers=THREADS)
        return np.array([model.infer_vector(document.words) for document in documents])

    def accuracy(vectors: Any) -> float:
        classifier, scaled = linear_model.RidgeClassifier(), preprocessing.scale(vectors.astype(float))
        return float(model_selection.cross_val_score(classifier, scaled, classes).mean())

    return Contest(texts, peer, "accuracy of a linear classifier", accuracy)


JOBS = {
    "extra_trees": forest,
    "random_forest": forest,
    "sparse_extra_trees": forest,
    "sparse_random_forest": forest,
    "tsne": tsne,
    "lda": lda,
    "cbow": word2vec,
    "skip_gram": word2vec,
    "doc2vec": doc2vec,
}


def run_lowtide(job: str, contest: Contest) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "given"), Path(folder, "result")
        if isinstance(contest.given, list):
            given.write_text("\n".join(contest.given))
        else:
            save_file({name: np.ascontiguousarray(x, np.float32) for name, x in contest.given.items()}, given)
        subprocess.check_call([PROGRAM, job, given, result])
        if JOBS[job] is word2vec:
            return models.KeyedVectors.load_word2vec_format(result)
        return load_file(result)["result"]


def run_peer(_job: str, contest: Contest) -> Any:
    return contest.peer()


def main() -> None:
    sides = {"lowtide": run_lowtide, "peer": run_peer}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="+", choices=JOBS)
    parser.add_argument("--table", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--only", choices=sides)
    arguments = parser.parse_args()
    for job in arguments.jobs:
        contest = JOBS[job](job, arguments.table, arguments.rows)
        for side in [arguments.only] if arguments.only else sides:
            result = sides[side](job, contest)
            print(
                f"{job:21} {side:8} {contest.measure} {contest.quality(result):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
