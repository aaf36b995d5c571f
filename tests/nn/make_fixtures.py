"""Writes a tiny random checkpoint of each encoder family, with what PyTorch computes from it.

Needs torch and transformers. Run it from this folder.
"""

import json
import shutil
from pathlib import Path

import torch
import transformers as t

WORDS = ["the", "tide", "is", "low", "high", "boats", "wait", "sail", "at", "dawn", "dusk", "and"]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *WORDS]
TEXTS = [
    "the tide is low",
    "boats sail at dawn and boats wait at dusk and the tide is high and the tide is low at dawn",
    "wait",
]
LABELS = [0, 1, 2]
STEPS, LEARNING_RATE, WEIGHT_DECAY = 10, 0.003, 0.1

COMMON = {"vocab_size": len(VOCABULARY), "max_position_embeddings": 32, "num_labels": 3, "pad_token_id": 0}
BERT_LIKE = COMMON | {
    "hidden_size": 20,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 26,
}
CONFIGS = [
    t.BertConfig(**BERT_LIKE),
    t.DistilBertConfig(**COMMON, dim=20, n_layers=2, n_heads=2, hidden_dim=26),
    t.RobertaConfig(**BERT_LIKE, type_vocab_size=1),
    t.ElectraConfig(**BERT_LIKE, embedding_size=12),
    t.DebertaConfig(
        **BERT_LIKE, relative_attention=True, pos_att_type=["c2p", "p2c"], position_biased_input=False
    ),
]


def logits(model):
    rows = [[VOCABULARY.index(word) for word in ["[CLS]", *text.split(), "[SEP]"]] for text in TEXTS]
    return torch.cat([model(torch.tensor([row])).logits for row in rows])


def losses(model):
    """AdamW with clipping and linear decay. Weight decay spares vectors and lookup tables."""
    decaying = {module.weight for module in model.modules() if isinstance(module, torch.nn.Linear)}
    groups = [
        {"params": [p for p in model.parameters() if p in decaying], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in model.parameters() if p not in decaying], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / STEPS)
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(logits(model), torch.tensor(LABELS))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()
        yield loss.item()


for config in CONFIGS:
    torch.manual_seed(1)
    model = t.AutoModelForSequenceClassification.from_config(config).eval()
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.normal_(1 if "orm.weight" in name else 0, 0.25)
    folder = Path("fixtures") / config.model_type
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n")
    expected = {"texts": TEXTS, "logits": logits(model).tolist(), "losses": list(losses(model))}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")

REAL_TEXTS = [
    "The ferry was late again, and nobody told us why.",
    "what a lovely morning for a walk!",
    "Meh.",
]
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
encode = t.AutoTokenizer.from_pretrained(CLASSIFIER)
classifier = t.AutoModelForSequenceClassification.from_pretrained(CLASSIFIER)
embedder = t.AutoModel.from_pretrained(EMBEDDER)
with Path("fixtures/real.jsonl").open("w") as file:
    for text in REAL_TEXTS:
        ids = encode(text, return_tensors="pt").input_ids
        embedding = torch.nn.functional.normalize(embedder(ids).last_hidden_state.mean(1))[0].tolist()
        row = {
            "text": text,
            "logits": classifier(ids).logits[0].tolist(),
            "embedding": [round(x, 5) for x in embedding],
        }
        print(json.dumps(row), file=file)
