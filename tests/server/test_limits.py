"""What hard clients can make `lowtide serve` hold, or go on with."""

import gzip
import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
from prometheus_client.parser import text_string_to_metric_families

SOURCE = Path(__file__).parents[2]
MIB = 1 << 20
# No two sentences are alike, so each has to be scored.
LONG_TEXT = " ".join(
    f"On night number {n} I lay awake and thought about all that had gone wrong." for n in range(12_000)
)
# Makes a request count as long, and costs little.
FILLER = " The bus was late." * 500


@pytest.fixture
def serve(start_server):
    return lambda *options: start_server("lowtide", "serve", "--port=0", "--threads=2", *options)


def metric(server, name, **labels):
    families = text_string_to_metric_families(server.call("/metrics").body.decode())
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    values = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
    return sum(values) if values else None


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def send(server, path, body, missing=0):
    """Leaves the reply unread, and the last bytes unsent."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", server.port))
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body) + missing}\r\n\r\n"
    client.sendall(head.encode() + body)
    return client


def refusal(reply):
    return reply.status, reply.json()["error"]["message"]


def test_serve_refuses_what_would_outgrow_its_limits(serve):
    server = serve("--max-body=1", "--max-rows=1000")
    lives = [
        {"person": n, "date": date, "text": "Hi."} for n in range(5) for date in ("1930-01-01", "2024-01-01")
    ]
    turns = [{"role": "user", "content": "Hi."}] * 900
    cases = [
        ("history", {"rows": lives, "every": 1, "window": 36500}, 422, "`every`"),
        ("analyze", {"rows": [{"id": "x" * 100_000, "messages": turns}]}, 422, "1000 bytes"),
        ("analyze", {"id": "x" * 100_000, "text": "Hi."}, 413, "an id"),
        ("analyze", {"text": "Hi there! " * 6000}, 413, "5000 sentences"),
        ("analyze", {"rows": [{"text": "Hi.", "other": [0] * 100_000}]}, 413, "commas"),
        ("analyze?file=a.csv.gz", gzip.compress(b"id,text\n" + (b"7" * MIB + b",Hi.\n") * 20), 413, ""),
    ]
    for route, body, status, words in cases:
        found, message = refusal(server.call(f"/v1/{route}", body))
        assert (found, words in message) == (status, True), message
    assert server.call("/v1/history", {"rows": lives, "every": 365}).status == 200


def test_unfinished_uploads_share_a_budget(serve):
    server = serve("--max-body=1")
    clients, padded = [], json.dumps({"text": "Hi."}).encode().ljust(MIB)
    # An upload that meets the probe at the budget's edge may be the one that is dropped.
    while server.call("/v1/analyze", padded).status != 503:
        assert len(clients) < 100
        clients.append(send(server, "/v1/analyze", b" " * (MIB - 1), missing=1))
    assert server.call("/v1/analyze", {"text": "Hi."}).status == 200
    for client in clients:
        client.close()
    wait_until(lambda: server.call("/v1/analyze", padded).status == 200)


def test_untaken_replies_share_a_budget(serve):
    server = serve("--max-body=1", "--max-rows=40000", "--timeout=300")
    body = json.dumps({"texts": [""] * 40_000}).encode()
    clients = []
    while not metric(server, "lowtide_requests_total", status="503"):
        assert len(clients) < 10
        clients.append(send(server, "/v1/analyze", body))
        wait_until(lambda: metric(server, "lowtide_requests_total", route="/v1/analyze") == len(clients))
    assert server.call("/v1/analyze", {"text": "Hi."}).status == 200
    for client in clients:
        client.close()
    wait_until(lambda: server.call("/v1/analyze", body).status == 200)


@pytest.mark.parametrize("job", ["analyze", "history"])
def test_one_long_text_gives_way_and_stops_when_its_client_goes(serve, job):
    server = serve()
    body = json.dumps({"text": LONG_TEXT}).encode()
    clients = [send(server, f"/v1/{job}", body) for _ in range(3)]
    wait_until(lambda: metric(server, "lowtide_batches_total"))
    assert server.call("/v1/analyze", {"text": FILLER}).status == 200
    assert metric(server, "lowtide_requests_in_flight") == len(clients)
    for client in clients:
        client.close()
    wait_until(lambda: metric(server, "lowtide_requests_in_flight") == 0)
    wait_until(lambda: metric(server, "lowtide_requests_total", status="499") == len(clients))


def start_long_file(server):
    """It would take many seconds, so a test ends by closing this client."""
    client = send(server, "/v1/analyze?file=a.txt", LONG_TEXT.replace(". ", ".\n").encode())
    wait_until(lambda: metric(server, "lowtide_batches_total"))
    return client


def test_a_message_passes_a_long_file_and_a_full_queue_refuses_another(serve):
    server = serve("--queue=16", "--threads=1")
    with start_long_file(server):
        refused = server.call("/v1/history", {"text": "Hi."})
        assert refused.status == 429 and refused.headers["Retry-After"]
        assert server.call("/v1/analyze", {"text": "Hi."}).status == 200
        assert metric(server, "lowtide_requests_in_flight") == 1


def test_a_history_passes_a_long_file(serve):
    server = serve("--threads=1")
    with start_long_file(server):
        assert server.call("/v1/history", {"text": "I cannot sleep."}).json()["rows"]
        assert metric(server, "lowtide_requests_in_flight") == 1


def test_requests_that_take_turns_keep_their_results(serve):
    server = serve()
    requests = [
        (job, {"text": LONG_TEXT[start : start + 3000] + FILLER})
        for job in ("analyze", "history")
        for start in (0, 50_000)
    ]

    def ask(request):
        return server.call(f"/v1/{request[0]}", request[1]).json()["rows"]

    alone = list(map(ask, requests))
    with ThreadPoolExecutor(len(requests)) as pool:
        assert list(pool.map(ask, requests)) == alone


def test_serve_outlives_a_hangup(serve):
    server = serve()
    server.process.send_signal(signal.SIGHUP)
    assert server.call("/v1/analyze", {"text": "Hi."}).status == 200
    assert server.process.poll() is None


def test_replies_name_the_weights(serve):
    checksum = json.loads((SOURCE / "models/default/lowtide.json").read_text())["weights_checksum"]
    server = serve()
    assert server.call("/health").json()["weights"] == checksum
    for route, member in (("analyze", "text"), ("history", "text"), ("moderations", "input")):
        assert server.call(f"/v1/{route}", {member: "Hi."}).json()["weights"] == checksum
    assert server.call("/v1/analyze?format=csv", {"text": "Hi."}).headers["Lowtide-Weights"] == checksum


def test_warnings_reach_every_format_and_cannot_swell_the_headers(serve):
    server, table = serve(), b"person,text\nAna,I sleep well.\n,The bus was late.\n"
    name = quote("d\u00eda\r\n100%.csv")
    warnings = server.call(f"/v1/history?file={name}", table).json()["warnings"]
    assert "count for nobody" in warnings[0]
    for form in ("csv", "jsonl", "html"):
        headers = server.call(f"/v1/history?file={name}&format={form}", table).headers
        assert [unquote(value) for value in headers.get_all("Lowtide-Warning")] == warnings
    headers = server.call(f"/v1/history?file={'x' * 3000}.csv&format=csv", table).headers
    assert headers.get_all("Lowtide-Warning") == ["1 more; format=json has them all"]
    assert "Lowtide-Warning" not in server.call("/v1/analyze?format=csv", {"text": "Hi."}).headers


def test_findings_are_counted_only_when_asked_for(serve):
    plain, counting = serve(), serve("--count-findings")
    assert metric(counting, "lowtide_flags_total", flag="suicidal_language") == 0
    for server in (plain, counting):
        rows = server.call(
            "/v1/analyze", {"texts": ["I want to kill myself.", "The bus was late.", ""]}
        ).json()["rows"]
    assert metric(plain, "lowtide_flags_total") is metric(plain, "lowtide_skips_total") is None
    assert metric(counting, "lowtide_flags_total", flag="suicidal_language") == 1
    assert metric(counting, "lowtide_suicidal_kinds_total") == len(rows[0]["suicidal_kinds"] or [])
    assert metric(counting, "lowtide_skips_total", reason="empty") == 1
