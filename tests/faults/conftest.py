"""Runs the command under the faults that a machine can have."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest


def start(command, *, file_bytes=None, memory_bytes=None, env=None, **streams):
    """`command` is split at spaces. No file can grow past `file_bytes`, as on a full disk."""

    def prepare():
        for number in (signal.SIGINT, signal.SIGHUP):  # which a test run in the background ignores
            signal.signal(number, signal.SIG_DFL)
        for limit, size in [(resource.RLIMIT_FSIZE, file_bytes), (resource.RLIMIT_AS, memory_bytes)]:
            if size is not None:
                resource.setrlimit(limit, (size, size))

    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    words = command.split() if isinstance(command, str) else command
    return subprocess.Popen(words, preexec_fn=prepare, env=os.environ | (env or {}), **streams)


def finish(process):
    out, err = process.communicate(timeout=300)
    return subprocess.CompletedProcess(process.args, process.returncode, out, (err or b"").decode())


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Machine:
    start = staticmethod(start)
    finish = staticmethod(finish)
    wait_for = staticmethod(wait_for)

    def run(self, command, **faults):
        return finish(start(command, **faults))

    def succeed(self, command, **faults):
        result = self.run(command, **faults)
        assert result.returncode == 0, result.stderr
        return result

    def fail(self, cause, command, status=1, **faults):
        """The last line of standard error must name the cause."""
        result = self.run(command, **faults)
        assert result.returncode == status, result.stderr
        assert cause in result.stderr.splitlines()[-1]
        return result

    def stop_after(self, lines, command, path, number):
        """Feeds standard input, and sends the signal once `path` has a row for each line."""
        process = start(command, stdin=subprocess.PIPE)
        process.stdin.write("".join(lines).encode())
        process.stdin.flush()
        wait_for(lambda: Path(path).exists() and Path(path).read_bytes().count(b"\n") >= len(lines))
        process.send_signal(number)
        process.wait(120)
        return finish(process)

    def inject(self, calls, nth, name, command):
        """Sends a signal as the command enters the nth of one of these system calls."""
        tracer = f"strace -qq -o /dev/null -e trace={calls} -e inject={calls}:signal={name}:when={nth}"
        return self.run(f"{tracer} {command}", env={"ASAN_OPTIONS": "detect_leaks=0:exitcode=99"})

    def kill_at(self, calls, nth, command):
        """False if the command ends before that call."""
        result = self.inject(calls, nth, "KILL", command)
        assert result.returncode in (0, -signal.SIGKILL), result.stderr
        return result.returncode != 0

    @staticmethod
    def files(folder="."):
        return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def machine():
    return Machine()


@pytest.fixture(scope="session")
def tiny():
    """A classifier with random weights, which opens and scores in no time."""
    return Path(__file__).resolve().parent.parent / "nn/fixtures/bert"
