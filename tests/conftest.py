"""What the Python tests share: the built command, a scratch folder, and servers that end with their test."""

import http.client
import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parent.parent


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


class Server:
    """A process that says "Listening on URL". What it printed is in the files `out` and `err`."""

    def __init__(self, command, log):
        self.out, self.err = log.with_suffix(".out"), log.with_suffix(".err")
        with self.out.open("w") as out, self.err.open("w") as err:
            self.process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=err)

    def wait_until_listening(self):
        deadline = time.monotonic() + 120
        while not (found := re.search(r"Listening on (http://\S+:(\d+)) ", self.err.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, self.err.read_text()
            time.sleep(0.01)
        self.url, self.port = found[1], int(found[2])

    def call(self, path, body=None, *, method=None, token=None, headers=None):
        """One request on a connection of its own. A dict is sent as JSON, and an iterator in chunks."""
        headers = dict(headers or {})
        if token is not None:
            headers["Authorization"] = f"Bearer {token}"
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def stop(self):
        """A server that still runs must end cleanly, which is when the sanitizers report leaks."""
        if self.process.poll() is None:
            self.process.terminate()
            try:
                assert self.process.wait(60) == 0, self.err.read_text()
            finally:
                self.process.kill()


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("LOWTIDE_BUILD", SOURCE / "build"))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, build):
    """Each test runs in an empty folder, with the built `lowtide` on PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(build), prepend=os.pathsep)


@pytest.fixture
def lowtide():
    """Runs a command that must succeed, and gives its output."""

    def run(*arguments):
        result = subprocess.run(["lowtide", *map(str, arguments)], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


@pytest.fixture
def start_server(tmp_path):
    servers = []

    def start(*command):
        servers.append(Server(command, tmp_path / f"server-{len(servers)}"))
        servers[-1].wait_until_listening()
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def start_study(start_server, lowtide):
    """Serves study.db, made from these texts, and adds each person's link to the server as `links`."""

    def start(texts, annotators, *options, appearances=2):
        Path("items.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        rules = ["--appearances", appearances, "--no-length-rule"]
        lowtide("bws", "design", "items.jsonl", *rules, "--output", "design.csv")
        people = [f"--annotator={name}" for name in annotators]
        command = ["lowtide", "bws", "serve", "study.db", "--design=design.csv", "--port=0"]
        server = start_server(*command, *people, *options)
        rows = map(json.loads, server.out.read_text().splitlines())
        server.links = {row["name"]: row["link"] for row in rows}
        server.tokens = {name: link.split("#")[1] for name, link in server.links.items()}
        return server

    return start
