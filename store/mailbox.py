"""How other threads reach the store's own: orders, and questions that wait until they have an answer."""

from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any

from ..loaders.problems import InputError


class Mailbox:
    """`tell` and `post` are for any thread, `listen` and `answer` for the store's."""

    def __init__(self) -> None:
        self._orders: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._questions: list[tuple[Callable[[], object], Future[Any]]] = []

    def tell(self, order: Callable[[], object]) -> None:
        self._orders.put(order)

    def post[T](self, question: Callable[[], T | None]) -> Future[T]:
        future: Future[T] = Future()
        self.tell(lambda: self._questions.append((question, future)))
        return future

    def listen(self, seconds: float) -> None:
        """Carry out the orders that have come, waiting this long for the first."""
        try:
            self._orders.get(seconds > 0, seconds)()
            for _ in range(self._orders.qsize()):
                self._orders.get()()
        except Empty:
            return

    def answer(self) -> None:
        """A question whose answer is None is kept for the next time."""
        questions, self._questions = self._questions, []
        for question, future in questions:
            try:
                answer = question()
            except InputError as error:
                future.set_exception(error)
                continue
            if answer is None:
                self._questions.append((question, future))
            else:
                future.set_result(answer)
