"""A worker process: it answers the pickled calls on its standard input, and ends the moment that closes."""

import gc
import os
import pickle
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import BinaryIO


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not reach the answers
    calls: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_receive, args=(os.fdopen(0, "rb"), calls), daemon=True).start()
    gc.set_threshold(500_000, 20, 100)  # parsed spans are many, and form no cycles
    while True:
        try:
            call: Callable[[], object] = pickle.loads(calls.get())
            answer = pickle.dumps((call(), None))
        except Exception as error:
            answer = pickle.dumps((None, f"{type(error).__name__}: {error}"))
        answers.write(answer)
        answers.flush()


def _receive(pipe: BinaryIO, calls: SimpleQueue[bytes]) -> None:
    try:
        while True:
            calls.put(pickle.load(pipe))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
