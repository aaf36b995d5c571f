"""FastAPI servers for Lowtide's to be timed against. They do less: no sentences, language or evidence."""

import asyncio
import multiprocessing
import socket
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from .encoders import DEFAULT_BASE, Encoder, winner
from .timing import CORES

BATCH = 8
Handler = Callable[[Any], Any]


class Message(BaseModel):
    text: str


class Judgement(BaseModel):
    question: int
    best: int
    worst: int


def plain(runtime: str) -> Handler:
    """Answers at once on all cores, which is best for a lone message."""
    encoder = Encoder(DEFAULT_BASE, runtime, 1)

    async def analyze(message: Message) -> JSONResponse:
        return JSONResponse({"text": message.text, "scores": encoder.score([message.text])[0].tolist()})

    return analyze


def batching(runtime: str) -> Handler:
    """Gathers the requests that wait, sorts them by length and gives each core a model of its own."""
    idle, pool = [Encoder(DEFAULT_BASE, runtime, 1, 1) for _ in range(CORES)], ThreadPoolExecutor(CORES)
    waiting: list[tuple[str, asyncio.Future[list[float]]]] = []

    async def work(encoder: Encoder) -> None:
        while waiting:
            # The oldest request, with those nearest to it in length.
            length = len(waiting[0][0])
            batch = sorted(waiting, key=lambda entry: abs(len(entry[0]) - length))[:BATCH]
            for entry in batch:
                waiting.remove(entry)
            texts = [text for text, _ in batch]
            results = await asyncio.get_running_loop().run_in_executor(pool, encoder.score, texts)
            for (_, future), scores in zip(batch, results.tolist(), strict=True):
                future.set_result(scores)
        idle.append(encoder)

    async def analyze(message: Message) -> JSONResponse:
        future: asyncio.Future[list[float]] = asyncio.Future()
        waiting.append((message.text, future))
        if idle:
            asyncio.create_task(work(idle.pop()))
        return JSONResponse({"text": message.text, "scores": await future})

    return analyze


def annotation(texts: list[str]) -> Handler:
    """Syncs each answer to disk as firmly as Lowtide does, and replies with the progress and a question."""
    database = sqlite3.connect(f"peer-{len(texts)}.db")
    database.execute("PRAGMA synchronous = EXTRA")
    database.execute("CREATE TABLE IF NOT EXISTS answers (question INTEGER PRIMARY KEY, best, worst, at)")

    async def judge(answer: Judgement) -> JSONResponse:
        with database:
            values = answer.question, answer.best, answer.worst
            database.execute("REPLACE INTO answers VALUES (?, ?, ?, julianday())", values)
        (judged,) = database.execute("SELECT count(best) FROM answers").fetchone()
        return JSONResponse({"judged": judged, "texts": texts[answer.question : answer.question + 4]})

    return judge


def start(path: str, make_handler: Callable[[], Handler]) -> int:
    """Gives the port. The server ends with its row."""
    listener = socket.create_server(("127.0.0.1", 0))
    ready = multiprocessing.Event()

    def serve() -> None:
        app = FastAPI()
        app.post(path)(make_handler())
        ready.set()
        config = uvicorn.Config(app, loop="uvloop", http="httptools", log_level="warning")
        uvicorn.Server(config).run([listener])

    multiprocessing.get_context("fork").Process(target=serve).start()
    assert ready.wait(60), "the peer's server did not start"
    return int(listener.getsockname()[1])


def start_scoring(lone: bool) -> tuple[str, int]:
    """Gives the runtime's name and the port."""
    runtime, _ = winner(DEFAULT_BASE, "one by one" if lone else "sorted")
    return runtime, start("/v1/analyze", lambda: (plain if lone else batching)(runtime))
