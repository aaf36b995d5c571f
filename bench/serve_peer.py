"""A FastAPI server over ONNX Runtime int8, for bench/serve.py to time.

    python bench/serve_peer.py plain|batching ENCODER PORT

It does less than Lowtide: no sentences, language check or evidence, and a head of random weights. `plain` is
the usual server, which runs each request on a thread. `batching` gathers the requests that wait, sorts them
by length and gives each core a model of its own.
"""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import transformers
import uvicorn
from encoder_peers import Run, onnxruntime_int8
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from pydantic import BaseModel

CORES = len(os.sched_getaffinity(0))
BATCH = 8


class Message(BaseModel):
    text: str


class Scorer:
    def __init__(self, name: str, threads: int) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
        self.tokenizer.no_padding()
        self.run: Run = onnxruntime_int8(name, threads, [])
        hidden = transformers.AutoConfig.from_pretrained(name).hidden_size
        self.head = np.random.default_rng(1).normal(size=(hidden, 10)).astype(np.float32)

    def score(self, texts: list[str]) -> list[list[float]]:
        rows = [self.tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        for row, out in zip(rows, ids, strict=True):
            out[: len(row)] = row
        return (self.run(ids, (ids != 0).astype(np.int64))[:, 0] @ self.head).tolist()


def plain(name: str) -> Callable[[Message], Any]:
    scorer = Scorer(name, CORES)

    def analyze(message: Message) -> JSONResponse:
        return JSONResponse({"text": message.text, "scores": scorer.score([message.text])[0]})

    return analyze


def batching(name: str) -> Callable[[Message], Any]:
    idle, pool = [Scorer(name, 1) for _ in range(CORES)], ThreadPoolExecutor(CORES)
    waiting: list[tuple[str, asyncio.Future[list[float]]]] = []

    async def work(scorer: Scorer) -> None:
        while waiting:
            # The oldest request, with those nearest to it in length.
            length = len(waiting[0][0])
            batch = sorted(waiting, key=lambda entry: abs(len(entry[0]) - length))[:BATCH]
            for entry in batch:
                waiting.remove(entry)
            texts = [text for text, _ in batch]
            results = await asyncio.get_running_loop().run_in_executor(pool, scorer.score, texts)
            for (_, future), scores in zip(batch, results, strict=True):
                future.set_result(scores)
        idle.append(scorer)

    async def analyze(message: Message) -> JSONResponse:
        future: asyncio.Future[list[float]] = asyncio.Future()
        waiting.append((message.text, future))
        if idle:
            asyncio.create_task(work(idle.pop()))
        return JSONResponse({"text": message.text, "scores": await future})

    return analyze


if __name__ == "__main__":
    app = FastAPI()
    app.post("/v1/analyze")({"plain": plain, "batching": batching}[sys.argv[1]](sys.argv[2]))
    uvicorn.run(app, port=int(sys.argv[3]), loop="uvloop", http="httptools", log_level="warning")
