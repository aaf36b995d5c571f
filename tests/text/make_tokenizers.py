"""Makes tests/text/tokenizers: small tokenizers of each kind, and what transformers makes of hard texts."""

import json
import shutil
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer
from transformers import AutoTokenizer

TEXTS = [
    "",
    " \t\n",
    "I don't think I've slept; she's fine, they'll see, we'd GO. I'M 'sorry' ''s",
    "'tis  two   spaces \n\n and a tail  ",
    "\nafter a line\r\nend\u00a0nbsp\u2003em\u0085next\x0bvt",
    "feeling suicidal😭 so 😭😭 tired 👩\u200d👩\u200d👧",
    "I don’t want to wake up… “ever” — really¿",
    "café cafe\u0301 CAFÉ naïve Ångström İstanbul ΟΔΟΣ straße Ⅷ Ⓐ ǅ",
    "so tired累死了today 死にたい 죽고 싶어 豈",
    "zero\u200bwidth soft\u00adhyphen private\ue000use lost\ufffdbyte bell\x07ring",
    "𝘴𝘰 𝘵𝘪𝘳𝘦𝘥 ﬁne ｆｕｌｌ ½ x² ≠ 3.14 1,000 $5 a_b ##ing #tag",
    "[CLS] typed [SEP] tokens [MASK] <s> and </s> <mask>",
    "a" * 100 + " " + "a" * 101 + " " + "ha" * 90,
    "https://example.org/a?b=c&d=e!!! me@example.org",
    "Sertraline and sertralines, on sertraline.",
]
HERE = Path(__file__).parent / "tokenizers"
SPECIALS = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "[MASK]"]


def write(name, trained, config):
    folder = HERE / name
    folder.mkdir(parents=True)
    trained.save_model(str(folder))
    (folder / "tokenizer_config.json").write_text(json.dumps(config) + "\n")
    return folder


def wordpiece(name, lowercase, **config):
    trained = BertWordPieceTokenizer(lowercase=lowercase, strip_accents=config.get("strip_accents"))
    trained.train_from_iterator(TEXTS[:5] + TEXTS[6:], vocab_size=260, min_frequency=1, show_progress=False)
    return write(name, trained, {"tokenizer_class": "BertTokenizer", "do_lower_case": lowercase, **config})


def bpe(name, specials, **config):
    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(TEXTS, 400, 1, show_progress=False, special_tokens=specials)
    return write(name, trained, config)


def resave(name, folder):
    """As transformers saves it: tokenizer.json alone, here with an added word."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["sertraline"])
    tokenizer.save_pretrained(HERE / name)
    whole = HERE / name / "tokenizer.json"
    whole.write_text(json.dumps(json.loads(whole.read_text()), ensure_ascii=False) + "\n")
    return HERE / name


def encode(model):
    tokenizer = AutoTokenizer.from_pretrained(model, split_special_tokens=True)
    return [" ".join(map(str, tokenizer(text)["input_ids"])) for text in TEXTS]


shutil.rmtree(HERE, ignore_errors=True)
folders = [
    wordpiece("uncased", True),
    bpe("roberta", ["<s>", "<pad>", "</s>", "<unk>", "<mask>"], tokenizer_class="RobertaTokenizer"),
    wordpiece("cased", False),
    wordpiece("accented", True, strip_accents=False, tokenize_chinese_chars=False),
    bpe("deberta", SPECIALS, tokenizer_class="DebertaTokenizer", add_prefix_space=True),
]
folders += [resave("uncased-json", folders[0]), resave("roberta-json", folders[1])]
expected = {
    "texts": TEXTS,
    "folders": {folder.name: encode(folder) for folder in folders},
    "minilm": encode("sentence-transformers/all-MiniLM-L6-v2"),
}
(HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
