"""The HTTP layer's guards, limits and stop, on a server that only echoes."""

import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def server(start_server, build):
    return start_server(build / "tests/server/mock-server")


def connect(server, first_bytes=b""):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=10)
    connection.sendall(first_bytes)
    return connection


def post_head(length):
    return f"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n".encode()


def test_routes_by_method_and_path(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.call("/echo", {"a": "é"}).json() == {"a": "é"}
    assert server.call("/echoes", {}).status == 404
    assert server.call("/assets/../../etc/passwd").status == 404
    refusal = server.call("/echo")
    assert (refusal.status, refusal.headers["Allow"]) == (405, "POST")
    style = server.call("/assets/style.css", method="HEAD")
    assert (style.status, style.body) == (200, b"")
    for reply in (style, refusal):
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert reply.headers["Cache-Control"] == "no-store"


def test_refuses_foreign_hosts_and_origins(server):
    cases = [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "LAB.example"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": server.url}, 200),
        ({"Origin": "https://lab.example"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ]
    assert [(headers, server.call("/echo", {}, headers=headers).status) for headers, _ in cases] == cases


def test_a_health_check_needs_no_host_and_learns_the_idle_limit(server):
    with connect(server, b"GET /assets/style.css HTTP/1.0\r\n\r\n") as connection:
        assert connection.recv(100).split()[1] == b"200"
    with connect(
        server, b"GET /assets/style.css HTTP/1.0\r\nOrigin: http://other.example\r\n\r\n"
    ) as connection:
        assert connection.recv(100).split()[1] == b"403"
    assert server.call("/echo", {}).headers["Keep-Alive"] == "timeout=1"


def test_token_guards_all_but_open_routes(start_server, build):
    server = start_server(build / "tests/server/mock-server", "secret")
    statuses = [
        server.call("/echo", {}, token=token).status for token in (None, "secre", "secrets", "secret")
    ]
    assert statuses == [401, 401, 401, 200]
    assert server.call("/assets/style.css").status == 200


def test_malformed_bodies_are_refused_unquoted(server):
    for body in (b"", b'{"private', b'["private"]', b'{"a": "private\xff"}', b'{"private": 1} {}'):
        reply = server.call("/echo", body)
        assert reply.status == 400
        assert "private" not in reply.json()["error"]["message"]


def test_large_bodies_get_413_however_they_come(server):
    assert server.call("/echo", b"{}".ljust(1000)).status == 200
    assert server.call("/echo", b"{}".ljust(1001)).status == 413
    assert server.call("/echo", bytes(8 << 20)).status == 413
    assert server.call("/echo", iter([b" " * 600] * 3)).status == 413
    with connect(server, post_head(10**12) + b"\r\n") as announced:
        assert b" 413 " in announced.recv(100)


def test_a_dripping_client_is_dropped_and_a_slow_handler_is_not(server):
    with ThreadPoolExecutor() as pool, connect(server, post_head(2)) as dripping:
        slow = pool.submit(server.call, "/echo", {"wait_ms": 1600})
        with pytest.raises(ConnectionError):
            for _ in range(100):
                dripping.sendall(b"X-Drip: 1\r\n")
                time.sleep(0.1)
        assert slow.result().status == 200


def test_a_stop_finishes_accepted_work(server):
    body = json.dumps({"wait_ms": 500}).encode()
    with connect(server) as idle, connect(server, post_head(len(body))) as accepted:
        accepted.sendall(b"Expect: 100-continue\r\n\r\n")
        assert b" 100 " in accepted.recv(100)
        accepted.sendall(body)
        assert server.call("/echo", {}).status == 200
        server.process.send_signal(signal.SIGTERM)
        assert b" 200 " in accepted.recv(1000)
        assert server.process.wait(10) == 0
        assert idle.recv(1) == b""
