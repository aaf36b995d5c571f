"""Has a released `lowtide` write a tiny model of each kind, a study and a rule file, and records results.

    make_fixtures.py BUILD/lowtide

They go into a new folder here, named after its version, which is never changed afterwards. The models are far
too small to be of any use: they stand for what users have stored.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
ROWS = [
    ("the tide is low", "low", 9, "ebb; dark", "sleep:present:3"),
    ("low at dawn", "low", 8, "ebb", "sleep:present:2"),
    ("the tide is low and boats wait", "low", 7, "ebb", "fatigue:present:2"),
    ("the tide is high", "high", 1, "flood", "sleep:other"),
    ("high at dusk", "high", 2, "flood; dark", "suicidal:denied"),
    ("the boats sail high", "high", 1, "flood", ""),
    ("boats sail at dusk", "slack", 0, "dark", ""),
    ("boats wait", "slack", 3, "flood", ""),
    ("boats wait at dawn", "slack", 4, "ebb", ""),
]
NOUNS, VERBS = ["tide", "boats", "dawn", "dusk"], ["like", "watch", "miss"]
SCALE = {
    "format_version": 1,
    "name": "short",
    "title": "Short scale",
    "options": ["no", "mild", "marked", "extreme"],
    "bands": {"only": [{"from": 0, "name": "low"}, {"from": 3, "name": "high"}]},
    "items": ["phq9/sleep", "phq9/energy"],
}

TABLE = "rows.tsv --validation-share 0"
ENCODER = "--base checkpoint --fp32 --epochs 80 --learning-rate 0.01 --dropout 0"
NETWORK = f"{TABLE} --label level --value intensity --dimensions 4 --dense-units 4 --min-count 1 --fp32"
PEOPLE = "cohort.csv --truth truth.txt --scale short.json"
UNIOR = f"{PEOPLE} --folds 2 --syntax syntax"
CORPUS, DOC2VEC, READER = (
    "corpus --folds 0",
    "--dimensions 4 --doc2vec-epochs 3",
    "--symptom-model text-symptoms",
)
AUDIO_LSTM = "--audio-layers 1 --audio-units 2 --audio-window 3"
TEXT_LSTM = "--text-layers 1 --text-window 2 --text-stride 1"
AUD = f"--validation-share 0 --test-share 0 {ENCODER}"
RECIPES = {
    "text-symptoms": f"symptoms rows.tsv --validation rows.tsv --lora 0 {ENCODER}",
    "text-adapter": f"text {TABLE} --label level --labels water --tags tags --lora 2 {ENCODER}",
    "text-linear": f"text-classical {TABLE} --label level --value intensity --labels water --bigrams",
    "text-forest": f"text-classical {TABLE} --label level --learner random_forest --with trees=3",
    "text-svm": f"text-classical {TABLE} --label level --value intensity --learner svm --with standardize=1",
    "text-knn": f"text-classical {TABLE} --label level --learner knn --counts --with neighbours=3",
    "text-gaussian": f"text-classical {TABLE} --label level --learner gaussian_process",
    "text-dnn": f"text-dnn {NETWORK}",
    "text-lstm": f"text-lstm {NETWORK} --lstm-units 3",
    "text-cnn": f"text-cnn {NETWORK} --filters 3",
    "text-aud-intensity": f"aud-bws rows.tsv {AUD}",
    "text-aud-classes": f"aud-dsm5 classes.tsv {AUD}",
    "syntax": "syntax trees.conllu",
    "history-calibrated": f"history {PEOPLE} --symptom-model text-symptoms",
    "history-constants": f"history-constants {PEOPLE} --symptom-model text-symptoms --everyday everyday.txt",
    "history-topics": f"unior-b {UNIOR} --topics 2",
    "history-clusters": f"unior-c {UNIOR} --clusters 2 --learners logistic --word-vectors vectors.txt",
    "history-means": f"unior-d {UNIOR} --learners logistic --symptom-model text-symptoms",
    "interview-evidence": f"interview-evidence {CORPUS} {READER}",
    "interview-weighted": f"interview-text-weighted {CORPUS} {DOC2VEC} --outcome score {READER}",
    "interview-audio": f"interview-audio {CORPUS}",
    "interview-audio-lstm": f"interview-audio-lstm {CORPUS} {AUDIO_LSTM} --epochs 2",
    "interview-fusion": f"interview-fusion {CORPUS} {DOC2VEC} {AUDIO_LSTM} {TEXT_LSTM} --epochs 2",
}
# By the first word of a model's name: how it is used, and the members that it alone decides (None for all).
USES = {
    "text": ("analyze texts.txt --precision fp32", None),
    "history": ("history people.csv --precision fp32", ["person", "total", "interval", "band"]),
    "interview": ("interview interview.zip --model text-symptoms --precision fp32", ["prediction"]),
}
# Further commands, likewise.
OTHER_USES = [
    ("corpus label sentences.txt --rules rules.ini", None),
    ("history people.csv --scale short.json", ["person", "scale"]),
    ("evaluate truth.txt --run run.txt --scale short.json", ["output", "measure", "value"]),
    ("bws score study.db --rows items", None),
    ("bws score study.db --rows judgements", None),
]
SENTENCES = [
    "I am sad and I can't sleep.",
    "I am not lonely.",
    "My brother feels worthless.",
    "We had lunch.",
]
KEPT = "texts.txt sentences.txt people.csv truth.txt run.txt short.json rules.ini"
KEPT += " interview.zip study.db links.txt"


def lowtide(line):
    return subprocess.check_output(["lowtide", *shlex.split(line), "--quiet"], text=True)


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


def write_training_data():
    shutil.copytree(TESTS / "nn/fixtures/bert", "checkpoint")
    tags = (" ".join("NOUN" if word in NOUNS else "O" for word in row[0].split()) for row in ROWS)
    rows = ("\t".join(map(str, [*row, own])) for row, own in zip(ROWS, tags, strict=True))
    write("rows.tsv", ["text\tlevel\tintensity\twater\tmentions\ttags", *rows])
    tree = "1 i I PRON PRP _ 2 nsubj _ _|2 {0} {0} VERB VBP _ 0 root _ _|3 the the DET DT _ 4 det _ _|"
    tree += "4 {1} {1} NOUN NN _ 2 obj _ SpaceAfter=No|5 . . PUNCT . _ 2 punct _ _|"
    tree = tree.replace(" ", "\t").replace("|", "\n")
    write("trees.conllu", (tree.format(verb, noun) for verb in VERBS[:2] for noun in NOUNS[:2]))
    write("vectors.txt", (f"{word} {i % 2} {i % 3} {i / 4}" for i, word in enumerate(["i", *NOUNS, *VERBS])))
    posts = [
        f"p{i},I {VERBS[i % 2]} the {NOUNS[i % 2]}. I {VERBS[k]} the {NOUNS[(i + k) % 4]}. "
        f"{ROWS[i % 2 * 3][0]}."
        for i in range(24)
        for k in range(3)
    ]
    write("cohort.csv", ["person,text", *posts])
    write("people.csv", ["person,text", *posts[:6]])
    write("truth.txt", (f"p{i} {3 - i % 2 * 3} {2 - i % 2}" for i in range(24)))
    write("short.json", [json.dumps(SCALE)])
    write("texts.txt", ["the tide is low", "boats sail at dawn and the tide is high"])
    write("run.txt", (f"p{i} {i % 4} {i % 3}" for i in range(24)))
    write("sentences.txt", SENTENCES)
    classes = [*(f"A{i}" for i in range(1, 10)), "daily"]
    write("classes.tsv", ["text\tlabel", *(f"{ROWS[i % 9][0]}\t{name}" for i, name in enumerate(classes))])
    write("everyday.txt", (f"I {VERBS[i % 3]} the {NOUNS[i % 4]} on day {i}." for i in range(5000)))
    make_corpus = [
        sys.executable,
        TESTS / "jobs/interview/make_corpus.py",
        "corpus",
        "--people=24",
        "--responses=4",
    ]
    subprocess.run(make_corpus, check=True)


def annotate():
    write("items.txt", (row[0] for row in ROWS[:8]))
    lowtide("bws design items.txt --appearances 2 --no-length-rule --shared-words none -o design.csv")
    command = "lowtide bws serve study.db --design design.csv --annotator ana --annotator ben --port 0"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as site:
        while "Listening" not in site.stderr.readline():
            assert site.poll() is None
        links = [json.loads(site.stdout.readline()) for _ in range(3)]
        for turn, link in enumerate(row["link"] for row in links if row["name"] != "owner"):
            url, token = link.split("#")
            answers = [("judge", {"question": q, "best": 1 + turn, "worst": 3 + q % 2}) for q in (1, 2, 3)]
            for action, body in [*answers, ("skip", {"question": 4})]:
                headers = {"Authorization": f"Bearer {token}"}
                request = urllib.request.Request(f"{url}api/{action}", json.dumps(body).encode(), headers)
                urllib.request.urlopen(request).close()
        site.terminate()
    write("links.txt", (f"{row['name']} {row['link'].split('#')[1]}" for row in links))


def record(command, members):
    rows = [json.loads(line) for line in lowtide(command).splitlines()]
    return json.dumps({"command": command, "rows": [{k: row[k] for k in members or row} for row in rows]})


def main():
    program = Path(sys.argv[1]).resolve()
    os.environ["PATH"] = f"{program.parent}:{os.environ['PATH']}"
    version = re.search(r"\d+\.\d+\.\d+", subprocess.check_output([program, "--version"], text=True))[0]
    folder = TESTS / "released" / version
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_training_data()
        results = []
        for name, recipe in RECIPES.items():
            lowtide(f"train {recipe} -o {name}")
            # A folder names those that it stands on by whole paths, which differ between checkouts.
            config = Path(name, "lowtide.json")
            config.write_text(config.read_text().replace(f"{Path.cwd()}/", ""))
        shutil.copy(sorted(Path("corpus").glob("*.zip"))[0], "interview.zip")
        for name in RECIPES:
            if use := USES.get(name.split("-")[0]):
                results.append(record(f"{use[0]} --model {name}", use[1]))
        annotate()
        Path("rules.ini").write_text(lowtide("corpus label --print-rules"))
        write("results.jsonl", results + [record(*use) for use in OTHER_USES])
        folder.mkdir()
        for name in [*RECIPES, *KEPT.split(), "results.jsonl"]:
            shutil.move(name, folder)
        (folder / "checkpoint").symlink_to("../../nn/fixtures/bert")


if __name__ == "__main__":
    main()
