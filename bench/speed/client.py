"""What the server's benchmarks share: starting a server, and HTTP on bare sockets, which costs little CPU."""

import itertools
import json
import re
import selectors
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO


def connect(port: int) -> socket.socket:
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def post(path: str, body: object, token: str = "") -> bytes:
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    head += f"Authorization: Bearer {token}\r\n" if token else ""
    return f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data


def receive(connection: socket.socket) -> tuple[int, bytes]:
    """A reply's status and body; 0 if the connection closes before the whole of one."""
    data = bytearray()
    while piece := connection.recv(1 << 16):
        data += piece
        head_size = data.find(b"\r\n\r\n") + 4
        length = re.search(rb"[Cc]ontent-[Ll]ength: (\d+)\r", data[:head_size])
        if length and len(data) >= head_size + int(length[1]):
            return int(data[9:12]), bytes(data[head_size:])
    return 0, b""


def send_all(port: int, requests: list[bytes], n_clients: int) -> None:
    """Each client sends the next request when it has its reply."""
    waiting = iter(requests)
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        for request in itertools.islice(waiting, n_clients):
            connection = stack.enter_context(connect(port))
            selector.register(connection, selectors.EVENT_READ, connection)
            connection.sendall(request)
        while selector.get_map():
            for key, _ in selector.select():
                status, body = receive(key.data)
                assert status == 200, body
                if request := next(waiting, b""):
                    key.data.sendall(request)
                else:
                    selector.unregister(key.data)


def peak_mb(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


@contextmanager
def serving(*command: str, output: IO[str] | None = None) -> Iterator[tuple[int, int]]:
    """Runs a command whose last option takes a port. Gives that port and the process's id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)], stdout=output, stderr=output) as process:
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
