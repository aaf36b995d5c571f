"""What the server's benchmarks share: starting a server, and HTTP on bare sockets, which costs little CPU."""

import json
import os
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

BUILD = Path(os.environ.get("LOWTIDE_BUILD", Path(__file__).resolve().parents[1] / "build"))
LOWTIDE = str(BUILD / "lowtide")


def connect(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def post(path: str, body: object) -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data


def receive(connection: socket.socket) -> tuple[int, bytes]:
    """A reply's status and body; 0 if the connection closes before the whole of one."""
    data = b""
    while piece := connection.recv(1 << 16):
        data += piece
        head, ended, body = data.partition(b"\r\n\r\n")
        length = re.search(rb"[Cc]ontent-[Ll]ength: (\d+)", head)
        if ended and length and len(body) >= int(length[1]):
            return int(head[9:12]), body
    return 0, b""


@contextmanager
def serving(*command: str) -> Iterator[tuple[int, int]]:
    """Runs a command whose last option takes a port. Gives that port and the process's id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)]) as process:
        try:
            while True:
                assert process.poll() is None, "the server did not start"
                try:
                    connect(port).close()
                    break
                except ConnectionRefusedError:
                    time.sleep(0.1)
            yield port, process.pid
            assert process.poll() is None, "the server has died"
        finally:
            process.terminate()
