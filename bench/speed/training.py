"""Rows for `lowtide train`: a recipe of each kind."""

import functools
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import spacy
from gensim import matutils, models
from scipy import stats
from sklearn import ensemble, linear_model, metrics, model_selection, neighbors, pipeline, preprocessing, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from . import inputs, torch_peers
from .encoders import DISTILBERT, MINILM, fastest
from .rows import Peer, Row, on
from .timing import CORES, Cost, command

N_EPOCHS, LORA_RANK = 3, 16
LEARNERS: dict[str, Callable[[], Any]] = {
    "logistic": linear_model.LogisticRegression,
    "svm": lambda: CalibratedClassifierCV(svm.SVC(), cv=3, ensemble=False),
    "knn": lambda: neighbors.KNeighborsClassifier(n_jobs=CORES),
    "random_forest": lambda: ensemble.RandomForestClassifier(n_jobs=CORES),
    "extra_trees": lambda: ensemble.ExtraTreesClassifier(n_jobs=CORES),
}


def on_comments(recipe: str, *options: str) -> Callable[[int], Cost]:
    return on(inputs.labelled_file, f"train {recipe}", "--label=label", *options, output="model")


def labelled(count: int) -> tuple[list[str], list[int]]:
    return inputs.comments(count), pd.factorize(inputs.emotions().label[:count])[0].tolist()


def fine_tuning(name: str, job: str, base: str, rank: int, usual: int) -> Row:
    ours = on_comments("text", f"--base={base}", f"--lora={rank}", "--epochs=1", "--validation-share=0")

    def peer(count: int) -> Peer:
        return Peer(
            torch_peers.NAME + ", PEFT" * (rank > 0), torch_peers.fine_tuning(base, rank, *labelled(count))
        )

    return Row(name, job, ours, peer, "comments", usual, small=16)


def word_network(kind: str) -> Row:
    ours = on_comments(f"text-{kind}", f"--epochs={N_EPOCHS}", "--validation-share=0")

    def peer(count: int) -> Peer:
        return Peer(
            torch_peers.NAME,
            functools.partial(torch_peers.fit_word_network, kind, *labelled(count), N_EPOCHS),
        )

    return Row(f"train-{kind}", f"{N_EPOCHS} epochs", ours, peer, "comments", 4000, small=50)


def classical(learner: str, usual: int) -> Row:
    def peer(count: int) -> Peer:
        path, held = inputs.labelled_file(count), count // 10

        def work() -> None:
            frame = pd.DataFrame(inputs.read_rows(path))
            model = pipeline.make_pipeline(TfidfVectorizer(), LEARNERS[learner]())
            Path("peer.pickle").write_bytes(pickle.dumps(model.fit(frame.text[held:], frame.label[held:])))
            chosen = model.classes_[model.predict_proba(frame.text[:held]).argmax(1)]
            metrics.classification_report(frame.label[:held], chosen)

        return Peer("scikit-learn; no intervals", work)

    ours = on_comments("text-classical", f"--learner={learner}")
    return Row(
        f"train-{learner.replace('_', '-')}",
        "",
        ours,
        peer,
        "comments",
        usual,
        small=100,
    )


def on_people(recipe: str) -> Callable[[int], Cost]:
    def measure(n_people: int) -> Cost:
        data = inputs.writings_file(n_people), "--truth", inputs.answers_file(n_people), "--scale=bdi1a"
        return command("train", recipe, *data, output="model")

    return measure


def writings_and_answers(n_people: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    answers = inputs.answers(n_people).set_index("person").filter(regex=r"bdi_\d")
    return pd.DataFrame(inputs.read_rows(inputs.writings_file(n_people))), answers.sort_index()


def calibration(n_people: int) -> Peer:
    encoder, (writings, answers) = fastest(), writings_and_answers(n_people)

    def work() -> None:
        people = pd.DataFrame(encoder.score(list(writings.text))).groupby(writings.person).max()
        model_selection.cross_val_predict(linear_model.RidgeCV(), people, answers, cv=4)

    return Peer(f"{encoder.runtime}, scikit-learn", work)


@functools.cache
def parser() -> Any:
    return spacy.load("en_core_web_sm", exclude=["ner"])


def about_self(writings: pd.DataFrame) -> pd.DataFrame:
    chosen = writings[writings.text.str.contains(r"(?i)\b(?:i|me)\b")]
    return chosen.assign(words=list(parser().pipe(chosen.text.str.lower())))


def fit_items(learner: str, features: pd.DataFrame, answers: pd.DataFrame) -> None:
    """A classifier for each item, once. Lowtide also tunes them, and scores the tuning in outer folds."""
    for _, item in answers.loc[features.index].items():
        if item.nunique() > 1:
            LEARNERS[learner]().set_params(n_jobs=None).fit(features, item)


def topics(n_people: int) -> Peer:
    writings, answers = writings_and_answers(n_people)

    def work() -> None:
        chosen, content = about_self(writings), {"NOUN", "ADJ", "VERB", "ADV"}
        lemmas = chosen.words.map(lambda words: "".join(f"{w.lemma_} " for w in words if w.pos_ in content))
        people = lemmas.groupby(chosen.person).sum()
        corpus = matutils.Sparse2Corpus(
            CountVectorizer(ngram_range=(1, 2), min_df=2).fit_transform(people), False
        )
        shares = models.LdaModel(corpus, num_topics=28, eval_every=None).inference(list(corpus))[0]
        fit_items("logistic", pd.DataFrame(preprocessing.normalize(shares, "l1"), people.index), answers)

    return Peer("spaCy, gensim, scikit-learn; not tuned", work)


def clauses(n_people: int) -> Peer:
    encoder, (writings, answers) = fastest(), writings_and_answers(n_people)

    def work() -> None:
        chosen = about_self(writings)
        people = pd.DataFrame(encoder.embed(list(chosen.text)), chosen.person).groupby(level=0).mean()
        fit_items("extra_trees", people, answers)

    return Peer(f"spaCy, {encoder.runtime}, scikit-learn; not tuned", work)


def on_interviews(recipe: str, *options: str) -> Callable[[int], Cost]:
    def measure(n_people: int) -> Cost:
        corpus = inputs.corpus_folder(n_people)
        data = corpus, "--truth", corpus / "train_split.csv", "--folds=0"
        return command("train", recipe, *data, *options, output="model")

    return measure


def responses(corpus: Path) -> pd.DataFrame:
    labels, tables = pd.read_csv(corpus / "train_split.csv"), []
    for number, score in zip(labels.Participant_ID, labels.PHQ8_Score, strict=True):
        turns = pd.read_csv(next(corpus.rglob(f"{number}_TRANSCRIPT.csv")), sep="\t")
        tables.append(
            turns.query("speaker == 'Participant'")[1:-1].assign(person=number, outcome=score >= 10)
        )
    return pd.concat(tables, ignore_index=True)


def logistic() -> Any:
    return linear_model.LogisticRegression(l1_ratio=1, C=0.05, solver="liblinear", class_weight="balanced")


def chosen_voice_features(corpus: Path, turns: pd.DataFrame) -> Any:
    rows, functions = [], (np.mean, np.max, np.min, np.median, np.std, stats.skew, stats.kurtosis)
    for number, own in turns.groupby("person", sort=False):
        paths = (next(corpus.rglob(f"{number}_{end}.csv")) for end in ("COVAREP", "FORMANT"))
        frames = pd.concat(
            [pd.read_csv(path, header=None, engine="pyarrow") for path in paths], axis=1
        ).to_numpy()
        for start_s, stop_s in zip(own.start_time, own.stop_time, strict=True):
            part = frames[round(100 * start_s) : round(100 * stop_s)]
            rows.append(np.concatenate([function(part, axis=0) for function in functions]))
    features = preprocessing.scale(np.nan_to_num(np.array(rows), posinf=0, neginf=0))
    kept = np.abs(logistic().fit(features, turns.outcome).coef_[0]) > 1e-4
    return features[:, kept | (np.abs(features.T @ stats.zscore(turns.outcome * 1.0)) / len(turns) >= 0.1)]


def voice_model(n_people: int) -> Peer:
    corpus = inputs.corpus_folder(n_people)

    def work() -> None:
        turns = responses(corpus)
        logistic().fit(chosen_voice_features(corpus, turns), turns.outcome)

    return Peer("pandas, SciPy, scikit-learn", work)


def voice_lstm(n_people: int) -> Peer:
    corpus = inputs.corpus_folder(n_people)

    def work() -> None:
        turns = responses(corpus)
        features = chosen_voice_features(corpus, turns)
        people = [(features[own.index], own.outcome.iloc[0]) for _, own in turns.groupby("person")]
        torch_peers.fit_response_lstm(people, 10)

    return Peer(f"pandas, SciPy, {torch_peers.NAME}", work)


def words_model(n_people: int) -> Peer:
    corpus = inputs.corpus_folder(n_people)

    def work() -> None:
        turns = responses(corpus)
        documents = [
            models.doc2vec.TaggedDocument(re.findall(r"\w+", text), [i]) for i, text in enumerate(turns.value)
        ]
        model = models.Doc2Vec(documents, window=3, min_count=3, epochs=20, workers=CORES)
        logistic().fit([model.infer_vector(document.words) for document in documents], turns.outcome)

    return Peer("gensim, scikit-learn", work)


people_row = functools.partial(Row, unit="people", usual=24, small=12)
interviews_row = functools.partial(Row, unit="interviews", usual=16, small=10)
ROWS = [
    fine_tuning("train-text", "MiniLM-L6", MINILM, 0, 400),
    fine_tuning("train-lora", "DistilBERT", DISTILBERT, LORA_RANK, 200),
    *map(word_network, torch_peers.REDUCERS),
    classical("logistic", 4000),
    classical("svm", 450),
    classical("knn", 4000),
    classical("random_forest", 2000),
    classical("extra_trees", 1500),
    people_row("train-history", "", on_people("history"), calibration),
    people_row("train-unior-b", "", on_people("unior-b"), topics),
    people_row("train-unior-d", "", on_people("unior-d"), clauses),
    interviews_row("train-interview-audio", "", on_interviews("interview-audio"), voice_model),
    interviews_row(
        "train-interview-lstm",
        "10 epochs",
        on_interviews("interview-audio-lstm", "--epochs=10"),
        voice_lstm,
    ),
    interviews_row("train-interview-text", "", on_interviews("interview-text"), words_model),
]
