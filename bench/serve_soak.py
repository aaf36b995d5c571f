"""Loads `lowtide serve` with good, slow, vanishing and malformed requests, and watches its memory.

    python bench/serve_soak.py TEXTS [--minutes 10] [--rate 30] [--model MODEL]

TEXTS has a text a line. It fails if any request gets no reply, or not the one that is due.
"""

import argparse
import json
import os
import random
import socket
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed.client import connect, post, receive, serving
from speed.timing import LOWTIDE

TIMEOUT_S = 10
MALFORMED = [
    b"",
    b'{"text": "cut',
    b"[1]",
    b'{"text": 5}',
    b'{"text": "\xff"}',
    b"[" * 5000,
    b'{"rows": [1]}',
]

last = threading.local()  # what a thread's client got, to show if it was not due

# A client takes a connection and some texts, and says whether it got what was due.
Client = Callable[[socket.socket, list[str]], bool]


def ask(connection: socket.socket, path: str, body: object) -> tuple[int, bytes]:
    connection.sendall(post(path, body))
    status, reply = receive(connection)
    last.reply = f"{status} {reply.decode() if status != 200 else ''}"
    return status, reply


def echoes(reply: tuple[int, bytes], texts: list[str]) -> bool:
    return reply[0] == 200 and [row["text"] for row in json.loads(reply[1])["rows"]] == texts


def message(connection: socket.socket, texts: list[str]) -> bool:
    return echoes(ask(connection, "/v1/analyze", {"text": texts[0]}), texts[:1])


def conversation(connection: socket.socket, texts: list[str]) -> bool:
    turns = [{"role": ("assistant", "user")[i % 2], "content": text} for i, text in enumerate(texts[:4])]
    return echoes(ask(connection, "/v1/analyze", {"messages": turns}), texts[:4])


def moderation(connection: socket.socket, texts: list[str]) -> bool:
    return ask(connection, "/v1/moderations", {"input": texts[0]})[0] in (200, 422)


def history(connection: socket.socket, texts: list[str]) -> bool:
    return ask(connection, "/v1/history?format=page", {"texts": texts[:20]})[0] == 200


def file(connection: socket.socket, texts: list[str]) -> bool:
    lines = "\n".join(json.dumps({"text": text}) for text in texts).encode()
    return ask(connection, "/v1/analyze?file=texts.jsonl&format=page", lines)[0] == 200


def slow(connection: socket.socket, texts: list[str]) -> bool:
    request = post("/v1/analyze", {"text": texts[0]})
    step = len(request) // 8 + 1
    for start in range(0, len(request), step):
        time.sleep(0.3)
        connection.sendall(request[start : start + step])
    return echoes(receive(connection), texts[:1])


def stalled(connection: socket.socket, texts: list[str]) -> bool:
    """Never finishes its request, so the server must hang up."""
    request = post("/v1/analyze", {"text": texts[0]})
    connection.sendall(request[: random.randrange(len(request))])
    return connection.recv(1) == b""


def vanishing(connection: socket.socket, texts: list[str]) -> bool:
    """Resets the connection, in the middle of its request or just after it."""
    request = post("/v1/analyze", {"texts": texts[:2]})
    connection.sendall(request[: random.choice([len(request), random.randrange(len(request))])])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return True


def malformed(connection: socket.socket, texts: list[str]) -> bool:
    return ask(connection, "/v1/analyze", random.choice(MALFORMED))[0] == 400


def damaged_file(connection: socket.socket, texts: list[str]) -> bool:
    start = random.choice([b"PK\3\4", b"\x1f\x8b\x08", b'{"text": "'])
    return ask(connection, "/v1/history?file=a.jsonl", start + b"\xff" + random.randbytes(500))[0] == 422


def oversized(connection: socket.socket, texts: list[str]) -> bool:
    connection.sendall(b"POST /v1/analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n")
    return receive(connection)[0] == 413


SHARES: dict[Client, float] = {
    message: 45,
    conversation: 8,
    moderation: 10,
    history: 1,
    file: 0.3,
    slow: 5,
    stalled: 3,
    vanishing: 12,
    malformed: 12,
    damaged_file: 2,
    oversized: 2,
}


def visit(client: Client, port: int, texts: list[str], outcomes: list[tuple[str, bool]]) -> None:
    due, last.reply, start = False, "another reply", time.monotonic()
    try:
        with connect(port) as connection:
            due = client(connection, random.sample(texts, 100))
    except (OSError, ValueError, KeyError) as error:
        last.reply = repr(error)
    if not due:
        print(f"{client.__name__}, after {time.monotonic() - start:.1f} s: {last.reply}", flush=True)
    outcomes.append((client.__name__, due))


def describe(pid: int) -> str:
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    whole_mib, heap_mib = (int(status[name].split()[0]) / 1024 for name in ("VmRSS", "RssAnon"))
    memory = f"{whole_mib:.1f} MiB, of which {heap_mib:.1f} not mapped from files"
    return f"{memory}; {int(status['Threads'])} threads, {len(os.listdir(f'/proc/{pid}/fd'))} open files"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--rate", type=int, default=30, help="requests a second")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    texts = arguments.texts.read_text().splitlines()
    outcomes: list[tuple[str, bool]] = []
    command = LOWTIDE, "serve", "--model", arguments.model, f"--timeout={TIMEOUT_S}", "--port"
    with serving(*command) as (port, pid):
        with ThreadPoolExecutor(500) as pool:
            for minute in range(arguments.minutes):
                end = time.monotonic() + 60
                while time.monotonic() < end:
                    client = random.choices(list(SHARES), list(SHARES.values()))[0]
                    pool.submit(visit, client, port, texts, outcomes)
                    time.sleep(random.expovariate(arguments.rate))
                print(f"minute {minute + 1}: {describe(pid)}", flush=True)
        time.sleep(2)
        print(f"at rest: {describe(pid)}")
    counts = Counter(outcomes)
    for name in (client.__name__ for client in SHARES):
        print(f"{name:14}{counts[name, True]:7} as due{counts[name, False]:7} not")
    sys.exit(not all(due for _, due in outcomes))


if __name__ == "__main__":
    main()
