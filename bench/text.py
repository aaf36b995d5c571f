"""Checks and times the text stages on your own data.

    ninja -C build bench/text-stages
    python bench/text.py tokens TABLE...        ids and speed beside the reference tokenizers
    python bench/text.py language TABLE...      the share of texts called foreign
    python bench/text.py sentences CONLLU...    sentence starts against a treebank's
    python bench/text.py syntax CONLLU...       parsing speed beside spaCy's en_core_web_sm

A table is tab-separated, gzipped or not, with a `text` column.
"""

import argparse
import gzip
import os
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build/bench/text-stages"
MODELS = ["google-bert/bert-base-uncased", "google-bert/bert-base-cased", "FacebookAI/roberta-base"]
TOKENIZER_FILES = ["config.json", "tokenizer_config.json", "vocab.txt", "vocab.json", "merges.txt"]


def read_lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return data.decode().removesuffix("\n").split("\n")


def read_texts(path: Path) -> list[str]:
    header, *rows = (line.split("\t") for line in read_lines(path))
    return [row[header.index("text")] for row in rows]


def run_stage(stage: str, texts: list[str]) -> tuple[list[str], float, float]:
    """A line of results for each text, and the seconds of loading and of one pass."""
    with tempfile.NamedTemporaryFile() as file:
        file.write("".join(text + "\0" for text in texts).encode())
        file.flush()
        *lines, times = subprocess.check_output([str(PROGRAM), stage, file.name], text=True).splitlines()
    load_s, pass_s = map(float, times.split())
    return lines, load_s, pass_s


def check_tokens(paths: list[Path]) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from tokenizers import Tokenizer

    texts = [text for path in paths for text in read_texts(path)]
    for model in MODELS:
        whole_file = Path(hf_hub_download(model, "tokenizer.json"))
        for name in TOKENIZER_FILES:
            try:
                hf_hub_download(model, name)
            except EntryNotFoundError:
                continue
        reference = Tokenizer.from_file(str(whole_file))
        started = time.process_time()
        expected = reference.encode_batch_fast(texts, add_special_tokens=False)
        reference_s = time.process_time() - started
        lines, load_s, pass_s = run_stage(str(whole_file.parent), texts)
        differing = [
            (text, ids)
            for text, line, encoding in zip(texts, lines, expected, strict=True)
            if (ids := [int(word) for word in line.split()]) != encoding.ids
        ]
        reference.encode_special_tokens = True
        n_wrong = sum(ids != reference.encode(text, add_special_tokens=False).ids for text, ids in differing)
        print(
            f"{model}: {n_wrong} of {len(texts)} texts differ, and {len(differing) - n_wrong} hold a typed "
            f"special token; load {load_s * 1000:.1f} ms; {pass_s:.3f} s against {reference_s:.3f} s"
        )


def check_language(paths: list[Path]) -> None:
    for path in paths:
        lines, _, pass_s = run_stage("language", read_texts(path))
        n_foreign = sum(map(bool, lines))
        print(
            f"{path}: {n_foreign} of {len(lines)} called foreign ({n_foreign / len(lines):.2%}), "
            f"{pass_s / len(lines) * 1e6:.1f} us a text"
        )


def read_paragraphs(path: Path) -> list[list[str]]:
    paragraphs: list[list[str]] = [[]]
    for line in read_lines(path):
        if line.startswith(("# newpar", "# newdoc")):
            paragraphs.append([])
        elif line.startswith("# text = "):
            paragraphs[-1].append(line.removeprefix("# text = "))
    return [paragraph for paragraph in paragraphs if paragraph]


def check_sentences(paths: list[Path]) -> None:
    paragraphs = [paragraph for path in paths for paragraph in read_paragraphs(path)]
    written = [" ".join(paragraph) for paragraph in paragraphs]
    for name, texts in [("as written", written), ("lower case", [text.lower() for text in written])]:
        lines, _, pass_s = run_stage("sentences", texts)
        n_right = n_found = n_true = 0
        for paragraph, line in zip(paragraphs, lines, strict=True):
            true = {len(" ".join(paragraph[:end])) + 1 for end in range(1, len(paragraph))}
            found = {int(start) for start in line.split()[1:]}
            n_right += len(true & found)
            n_found += len(found)
            n_true += len(true)
        print(
            f"{name}: precision {n_right / n_found:.3f}, recall {n_right / n_true:.3f} of {n_true} "
            f"boundaries; {sum(map(len, texts)) / pass_s / 1e6:.0f} MB/s with clean-up"
        )


def check_syntax(paths: list[Path]) -> None:
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import spacy

    texts = [text.lower() for path in paths for paragraph in read_paragraphs(path) for text in paragraph]
    lines, load_s, pass_s = run_stage("syntax", texts)
    print(f"lowtide: {sum(map(int, lines)) / pass_s:,.0f} words/s, load {load_s:.3f} s")
    started = time.process_time()
    pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    loaded = time.process_time()
    n_words = sum(len(document) for document in pipeline.pipe(texts))
    rate = n_words / (time.process_time() - loaded)
    print(f"spaCy {spacy.__version__}: {rate:,.0f} words/s, load {loaded - started:.3f} s")


def main() -> None:
    checks = {
        "tokens": check_tokens,
        "language": check_language,
        "sentences": check_sentences,
        "syntax": check_syntax,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("check", choices=checks)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    checks[arguments.check](arguments.paths)


if __name__ == "__main__":
    main()
