"""Many threads at once. These pass or fail in any build, and `make races` runs them under ThreadSanitizer.

The models are tiny, so that the time goes into the code that threads share.
"""

import json
import random
import shutil
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

STORED = Path(__file__).resolve().parents[1] / "released/0.1.0"
N_CLIENTS = 8
TEXTS = [
    "the tide is low",
    "boats wait at dawn. The tide is high!",
    "Quiero morirme, no puedo más",
    "low 😭",
    "",
]
PEOPLE = [{"person": f"p{i % 2}", "date": f"2024-03-{i + 1:02}", "text": f"{TEXTS[1]} {i}"} for i in range(8)]
TURNS = [{"role": role, "content": text} for role, text in zip(("assistant", "user"), TEXTS, strict=False)]
REQUESTS = [
    *(("/v1/analyze", {"text": text}) for text in TEXTS),
    ("/v1/analyze", {"messages": TURNS, "explain": True}),
    ("/v1/analyze?format=html", {"texts": TEXTS}),
    ("/v1/analyze?file=a.csv&format=csv", b"text\n" + b"the tide is low and the boats wait at dawn\n" * 200),
    ("/v1/analyze?file=a.txt", b"Ana: how is the tide?\nBen: low\n"),
    ("/v1/history", {"rows": PEOPLE}),
    ("/v1/history?format=page&scale=phq8", {"rows": PEOPLE}),
    ("/v1/moderations", {"input": TEXTS[2]}),
    ("/v1/analyze", {"text": "a", "explian": True}),
    ("/v1/analyze", b'{"text": "cut'),
    ("/v1/history?file=a.xlsx", b"PK\3\4 damaged"),
    ("/health", None),
]


@pytest.fixture(autouse=True)
def stored(scratch, monkeypatch):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    monkeypatch.setenv("LOWTIDE_CACHE", "cache")


def together(client):
    """What each of several clients gives, when all start at the same moment."""
    start = threading.Barrier(N_CLIENTS)

    def run(number):
        start.wait()
        return client(number)

    with ThreadPoolExecutor(N_CLIENTS) as pool:
        return list(pool.map(run, range(N_CLIENTS)))


def vanish(server, path, body, rng, token=""):
    """Resets its connection, within its request or just after it."""
    data = json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
    request = f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(request[: rng.choice([len(request), rng.randrange(len(request))])])
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def stop_amid_requests(server, call):
    """Each request is answered in full or turned away, and the server ends cleanly."""

    def client(number):
        statuses = set()
        with suppress(ConnectionError):
            while 503 not in statuses:
                statuses.add(call().status)
                if number == 0 and not stopped.is_set():
                    stopped.set()
                    server.process.terminate()
        return statuses

    stopped = threading.Event()
    assert set().union(*together(client)) - {503} == {200}
    assert server.process.wait(120) == 0, server.err.read_text()


def test_the_api_gives_a_crowd_what_it_gives_one_client(start_server):
    server = start_server(
        "lowtide", "serve", "--port=0", "--threads=3", "--timeout=120", "-m", "text-symptoms"
    )

    def ask(index):
        reply = server.call(*REQUESTS[index])
        return reply.status, reply.body

    def client(number):
        rng, replies = random.Random(number), {}
        for index in rng.sample(range(len(REQUESTS)), len(REQUESTS)):
            replies[index] = ask(index)
            vanish(server, "/v1/analyze", {"texts": TEXTS}, rng)
        assert server.call("/metrics").status == 200
        return replies

    # The crowd comes first, to meet whatever is made on first use.
    crowd = together(client)
    alone = {index: ask(index) for index in range(len(REQUESTS))}
    assert [status for status, _ in alone.values()] == [200] * 11 + [422, 400, 400, 422, 200]
    assert all(replies == alone for replies in crowd)
    stop_amid_requests(server, lambda: server.call("/v1/analyze", {"texts": TEXTS}))


def test_the_annotation_site_keeps_every_answer_of_a_crowd(start_study, lowtide):
    Path("study.db").unlink()
    names = [f"person{number}" for number in range(N_CLIENTS)]
    site = start_study([f"sentence {number}" for number in range(16)], names)

    def client(number):
        rng, token = random.Random(number), site.tokens[names[number]]
        for question in range(1, 5):
            answer = {"question": question, "best": 1 + number % 2, "worst": 3}
            vanish(site, "/api/judge", answer, rng, token)
            assert site.call("/api/judge", answer, token=token).status == 200
            assert site.call("/api/next", {"set": 9}, token=token).status == 400
        assert site.call("/api/overview", {}, token=site.tokens["owner"]).status == 200

    together(client)
    stop_amid_requests(site, lambda: site.call("/api/welcome", {}, token=site.tokens[names[0]]))
    assert len(lowtide("bws", "score", "study.db", "--rows=judgements").splitlines()) == 4 * N_CLIENTS


@pytest.mark.parametrize(
    "command",
    [
        "analyze rows.csv -m text-symptoms -m text-forest",
        "analyze texts.txt -m text-adapter --precision fp32",
        "analyze rows.csv -m text-svm",
        "map rows.csv -m text-symptoms",
        "history rows.csv -m history-means",
        "interview interview.zip -m text-symptoms -m interview-fusion",
        "train text rows.csv --label level --base checkpoint --epochs 1 --fp32",
        "train text-lstm rows.csv --label level --epochs 1 --dimensions 8 --lstm-units 8 --fp32",
        "train text-classical rows.csv --label level --learner random_forest --with trees=8",
        "train text-classical rows.csv --label level --learner svm",
    ],
)
def test_a_job_gives_on_four_threads_what_it_gives_on_one(command, lowtide):
    rng, words = random.Random(1), f"I like {TEXTS[0]} {TEXTS[1]}".split()
    rows = (f"p{i % 10},{' '.join(rng.choices(words, k=9))},{'ab'[i % 2]}\n" for i in range(100))
    Path("rows.csv").write_text("person,text,level\n" + "".join(rows))

    def run(n_threads):
        if not command.startswith("train"):
            return lowtide(*command.split(), "--threads", n_threads)
        lowtide(*command.split(), "--threads", n_threads, "-o", "model")
        return Path("model/weights.safetensors").read_bytes()

    assert run(4) == run(1)
