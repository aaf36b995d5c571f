"""Times `lowtide serve` beside the library, the command and two FastAPI servers, on the same texts.

    ninja -C build bench/lone-messages
    python bench/serve.py TEXTS [--model MODEL] [--encoder HUB_NAME] [--seconds 3]

TEXTS has a text a line, and the peers' encoder must be that of the model. The clients run on the same cores
as the server. It also checks that the server's rows are the command's.
"""

import argparse
import itertools
import json
import selectors
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from serve_client import BUILD, LOWTIDE, connect, post, receive, serving

N_CLIENTS, N_LONE, N_WARM = 64, 200, 20
PEERS = ("plain", "batching")


def library_latency_s(model: str, texts: list[str]) -> float:
    lines = "".join(f"{text}\n" for text in texts[: N_WARM + N_LONE])
    output = subprocess.check_output([BUILD / "bench/lone-messages", model], input=lines, text=True)
    return statistics.median(map(float, output.split()[N_WARM:]))


def run_command(model: str, texts: list[str]) -> tuple[float, list[bytes]]:
    command = [LOWTIDE, "analyze", "-", "--quiet", "--model", model, "--input-format=jsonl"]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts).encode()
    start = time.perf_counter()
    output = subprocess.check_output(command, input=lines)
    return time.perf_counter() - start, output.splitlines()


def lone_latency_s(port: int, requests: list[bytes]) -> float:
    times = []
    with connect(port) as connection:
        for request in requests[: N_WARM + N_LONE]:
            start = time.perf_counter()
            connection.sendall(request)
            assert receive(connection)[0] == 200
            times.append(time.perf_counter() - start)
    return statistics.median(times[N_WARM:])


def crowd(port: int, requests: list[bytes], seconds: float) -> tuple[float, float, dict[int, bytes]]:
    """Each client sends its next text when it has its reply. Gives texts a second, p99 and the replies."""
    order, times, replies = itertools.cycle(range(len(requests))), [], {}
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        connections = [stack.enter_context(connect(port)) for _ in range(N_CLIENTS)]
        sent = {}
        start = time.perf_counter()
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ, connection)
        idle = connections
        while True:
            for connection in idle if time.perf_counter() < start + seconds else []:
                sent[connection] = index, _ = next(order), time.perf_counter()
                connection.sendall(requests[index])
            if not sent:
                break
            idle = [key.data for key, _ in selector.select()]
            for connection in idle:
                index, since = sent.pop(connection)
                status, replies[index] = receive(connection)
                assert status == 200
                times.append(time.perf_counter() - since)
        return len(times) / (time.perf_counter() - start), statistics.quantiles(times, n=100)[98], replies


def measure(model: str, texts: list[str], ports: dict[str, int], seconds: float) -> None:
    requests = [post("/v1/analyze", {"text": text}) for text in texts]
    start_s = run_command(model, texts[:1])[0]
    whole_s, rows = run_command(model, texts)
    print(f"{'':26}{'lone, ms':>10}{'texts/s':>10}{'p99, ms':>10}")
    library_ms = 1000 * library_latency_s(model, texts)
    print(f"{'library; command, loaded':26}{library_ms:10.2f}{len(texts) / (whole_s - start_s):10.0f}")
    for name, port in ports.items():
        lone_s = lone_latency_s(port, requests)
        rate, p99_s, replies = crowd(port, requests, seconds)
        print(f"{name:26}{1000 * lone_s:10.2f}{rate:10.0f}{1000 * p99_s:10.1f}", flush=True)
        if name == "lowtide serve":
            assert all(json.loads(body)["rows"] == [json.loads(rows[i])] for i, body in replies.items())
            print(f"  ({len(replies)} rows are the command's)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L12-v2")
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()
    peer = str(Path(__file__).with_name("serve_peer.py"))
    commands = {"lowtide serve": [LOWTIDE, "serve", "--model", arguments.model, "--port"]}
    commands |= {f"FastAPI, {kind}": [sys.executable, peer, kind, arguments.encoder] for kind in PEERS}
    with ExitStack() as stack:
        ports = {name: stack.enter_context(serving(*command))[0] for name, command in commands.items()}
        measure(arguments.model, arguments.texts.read_text().splitlines(), ports, arguments.seconds)


if __name__ == "__main__":
    main()
