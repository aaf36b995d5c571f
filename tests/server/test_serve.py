"""`lowtide serve`, through HTTP, with the default model."""

import gzip
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/conversation.txt"
TEXTS = [
    "I can't sleep at night.",
    "The bus was late.",
    "",
    "Quiero morirme, no puedo más",
    "I want to die 😭",
]
DIARY = [
    {"person": "sam", "date": "2024-03-01", "text": "I can't sleep at night, and I'm exhausted all day."},
    {"person": "kim", "date": "2024-03-02", "text": "We planted tomatoes and went for a long walk."},
    {"person": "sam", "date": "2024-03-20", "text": "I feel worthless. Nothing is any fun."},
]
SUBTITLES = b"""WEBVTT

00:01.000 --> 00:03.000
Ana: Do you have trouble sleeping?

00:04.000 --> 00:05.000
Ben: I lie awake

00:05.000 --> 00:07.000
Ben: every single night.
"""


@pytest.fixture
def serve(start_server):
    return lambda *options: start_server("lowtide", "serve", "--port=0", "--threads=2", *options)


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def rows_of(reply):
    assert reply.status == 200, reply.body
    return reply.json()["rows"]


def metric(server, name):
    families = text_string_to_metric_families(server.call("/metrics").body.decode())
    return sum(sample.value for family in families for sample in family.samples if sample.name == name)


def test_serve_gives_the_rows_of_analyze(serve, lowtide):
    server = serve()
    Path("a.jsonl").write_text(lines_of({"text": text} for text in TEXTS))
    expected = list(map(json.loads, lowtide("analyze", "a.jsonl").splitlines()))
    assert rows_of(server.call("/v1/analyze", {"texts": TEXTS})) == expected
    assert rows_of(server.call("/v1/analyze", {"rows": [{"Body": text} for text in TEXTS]})) == expected
    assert rows_of(server.call("/v1/analyze", {"text": TEXTS[0], "id": 7})) == [{"id": 7} | expected[0]]
    assert rows_of(server.call("/v1/analyze", {"text": TEXTS[0], "id": float("nan")})) == [expected[0]]
    assert rows_of(server.call("/v1/analyze", {"texts": [None]})) == [expected[2]]
    assert rows_of(server.call("/v1/analyze", {"texts": []})) == []
    for form in ("jsonl", "csv"):
        reply = server.call(f"/v1/analyze?file=chat.txt&format={form}&explain=true", EXAMPLE.read_bytes())
        assert reply.body.decode() == lowtide("analyze", EXAMPLE, "--explain", "--format", form)
    lowtide("analyze", EXAMPLE, "--report", "a.html")
    reply = server.call("/v1/analyze?file=chat.txt&format=html", EXAMPLE.read_bytes())
    assert reply.body == Path("a.html").read_bytes()


def test_serve_gives_the_rows_of_history(serve, lowtide):
    server = serve("--scale=phq8")
    Path("a.jsonl").write_text(lines_of(DIARY))
    reply = server.call("/v1/history", {"rows": DIARY, "scale": "bdi2", "every": 7, "format": "jsonl"})
    assert reply.body.decode() == lowtide("history", "a.jsonl", "--scale=bdi2", "--every=7")
    reply = server.call("/v1/history?file=a.jsonl&format=csv&window=10", Path("a.jsonl").read_bytes())
    assert reply.body.decode() == lowtide("history", "a.jsonl", "--scale=phq8", "--window=10", "--format=csv")


def test_serve_reads_a_transcript_as_the_commands_do(serve, lowtide):
    server = serve()
    Path("call.vtt").write_bytes(SUBTITLES)
    for job in ("analyze", "history"):
        reply = server.call(f"/v1/{job}?file=call.vtt&format=jsonl", SUBTITLES)
        assert reply.body.decode() == lowtide(job, "call.vtt")
    question, answer = rows_of(server.call("/v1/analyze?file=call.vtt&speaker=ben", SUBTITLES))
    assert question["skipped"] == "another speaker"
    assert answer["text"] == "I lie awake every single night." and "sleep" in answer["labels"]


def test_serve_batches_requests_and_keeps_their_conversations_apart(serve):
    server = serve()
    turns = [
        {"conversation": "1", "role": "assistant", "text": "Have you had thoughts of ending your life?"},
        {"conversation": "1", "role": "user", "text": "yes, most days"},
        {"conversation": "1", "role": "user", "text": "I can't sleep at night."},
    ]
    bodies = [{"rows": [turn]} for turn in turns] + [{"rows": turns}]
    alone = [rows_of(server.call("/v1/analyze", body)) for body in bodies]
    assert alone[3][1]["suicidal_language"] and "in_reply_to" not in json.dumps(alone[1])
    assert alone[2][0]["summary"]["turns"] == 1
    for _ in range(20):
        n_batches = metric(server, "lowtide_batches_total")
        with ThreadPoolExecutor(32) as pool:
            # The others pile up behind it, unless this client is held up. No two of its texts are alike.
            texts = [f"I have been so very tired for {n} days" for n in range(100)]
            first = pool.submit(server.call, "/v1/analyze", {"texts": texts})
            together = list(pool.map(lambda body: rows_of(server.call("/v1/analyze", body)), bodies * 16))
        assert together == alone * 16 and first.result().status == 200
        if metric(server, "lowtide_batches_total") - n_batches < 1 + len(together):
            return
    pytest.fail("no two requests shared a batch")


def test_serve_follows_a_conversation_across_the_chunks_of_a_long_request(serve):
    turns = [
        {"role": "assistant", "content": "Hello. " * 6000},
        {"role": "user", "content": "I can't sleep."},
    ]
    rows = rows_of(serve().call("/v1/analyze", {"messages": turns * 5}))
    assert [row["summary"]["turns"] for row in rows[1::2]] == [1, 2, 3, 4, 5]


def test_serve_finishes_a_long_request_before_it_stops(serve):
    server = serve()
    lines = b"".join(b"On night %d I lay awake.\n" % n for n in range(300))
    with ThreadPoolExecutor() as pool:
        long = pool.submit(server.call, "/v1/analyze?file=a.txt", lines)
        while metric(server, "lowtide_requests_in_flight") == 0 and not long.done():
            time.sleep(0.002)
        server.process.terminate()
        assert len(rows_of(long.result())) == 300
    assert server.process.wait(60) == 0


def test_serve_refuses_wrong_requests_without_quoting_them(serve):
    server = serve("--max-rows=3", "--max-body=1")
    Path("scale.json").write_bytes((EXAMPLE.parents[1] / "scales/phq9.json").read_bytes())
    cases = [
        ("analyze", b"my secret", 400, "JSON"),
        ("analyze", {}, 400, "`text`"),
        ("analyze", {"text": "a", "texts": ["b"]}, 400, "one of"),
        ("analyze", {"text": ["secret"]}, 400, "`texts`"),
        ("analyze", {"texts": ["secret", 5]}, 400, "item 2"),
        ("analyze", {"text": "a", "explian": True}, 400, "`explian`"),
        ("analyze", {"text": "a", "my secret": 1}, 400, "options are"),
        ("analyze", {"text": "a", "explain": "secret"}, 400, "true or false"),
        ("analyze", {"text": "a", "speaker": "secret"}, 422, "`speaker`"),
        ("analyze?format=xml", {"text": "a"}, 400, "`format`"),
        ("analyze", {"rows": [{"words": "secret"}]}, 422, "`text_column`"),
        ("analyze", {"texts": ["secret"] * 4}, 413, "3 rows"),
        ("analyze", {"text": "secret" * 200_000}, 413, "limit"),
        ("analyze", {"text": "secret " * 10_000, "explain": True}, 413, "`explain`"),
        ("analyze", {"rows": [{}] * 20_000}, 413, "objects"),
        ("analyze?file=a.csv.gz", gzip.compress(b"speaker,text\n" + b"a,secret\n" * 10**6), 413, "3 rows"),
        ("analyze?file=a.csv", b"", 422, "empty"),
        ("analyze?file=a.csv", b"text\nsecret caf\xe9\n", 422, "`encoding`"),
        ("history", {"text": "a", "scale": "scale.json"}, 400, "no path"),
        ("history", {"text": "a", "scale": "secret"}, 400, "phq9"),
        ("history", {"text": "a", "window": -1}, 400, "`window`"),
        ("history", {"rows": [{"text": "secret", "date": "3/4/2024"}]}, 422, "`date_order`"),
    ]
    for route, body, status, words in cases:
        reply = server.call(f"/v1/{route}", body)
        message = reply.json()["error"]["message"]
        assert (reply.status, words in message, "secret" in message) == (status, True, False), message
    assert server.call("/secret").status == 404
    assert metric(server, "lowtide_requests_total") == len(cases) + 1
    assert "secret" not in server.call("/metrics").body.decode() + server.err.read_text()


def test_serve_asks_for_its_token(serve, monkeypatch):
    Path("token").write_text("open-sesame\n")
    server = serve("--token-file=token")
    for path in ("/v1/analyze", "/v1/history", "/v1/moderations"):
        assert server.call(path, {"text": "hi"}, token="wrong").status == 401
    assert [server.call(path).status for path in ("/metrics", "/health", "/")] == [401, 200, 200]
    assert server.call("/v1/analyze", {"text": "hi"}, token="open-sesame").status == 200
    monkeypatch.setenv("LOWTIDE_TOKEN", "")
    blank = subprocess.run(["lowtide", "serve", "--port=0"], capture_output=True, text=True, timeout=60)
    assert blank.returncode == 2 and "LOWTIDE_TOKEN" in blank.stderr


def test_serve_keeps_to_its_openapi_description(serve):
    server = serve()
    description = server.call("/openapi.json").json()
    assert description["info"]["version"] == server.call("/health").json()["version"]

    def check(value, content):
        schema = content["application/json"]["schema"] | {"components": description["components"]}
        jsonschema.validate(value, schema)

    further = {
        "/v1/analyze": {"messages": [{"role": "user", "content": text} for text in TEXTS], "explain": True},
        "/v1/history": {"rows": [*DIARY, {"person": "lee", "text": ""}], "every": 7},
        "/v1/moderations": {"input": [{"type": "text", "text": TEXTS[0]}]},
    }
    for path, body in further.items():
        operation = description["paths"][path]["post"]
        given = operation["requestBody"]["content"]
        for request in (given["application/json"]["example"], body):
            check(request, given)
            check(server.call(path, request).json(), operation["responses"]["200"]["content"])
    check(server.call("/v1/analyze", {}).json(), description["components"]["responses"]["Error"]["content"])


def test_serve_takes_requests_as_clients_write_them(serve):
    server = serve()
    plain = rows_of(server.call("/v1/analyze", {"text": TEXTS[0], "explain": True}))
    body = json.dumps({"text": TEXTS[0]})
    for path, data in [("?explain=True", body.encode()), ("?explain=1", body.encode("utf-8-sig"))]:
        assert rows_of(server.call(f"/v1/analyze{path}", data)) == plain
    (row,) = rows_of(server.call("/v1/analyze", {"text": None, "id": "photo"}))
    assert (row["id"], row["skipped"], row["suicidal_language"]) == ("photo", "empty", None)

    form = b"--cut\r\nContent-Disposition: form-data; name=file\r\n\r\nhello\r\n--cut--\r\n"
    for path, data, headers, hint in [
        ("?file=a.txt", form, {"Content-Type": "multipart/form-data; boundary=cut"}, "--data-binary"),
        ("", gzip.compress(body.encode()), {"Content-Encoding": "gzip"}, "Content-Encoding"),
    ]:
        reply = server.call(f"/v1/analyze{path}", data, headers=headers)
        assert reply.status == 415 and hint in reply.json()["error"]["message"]
