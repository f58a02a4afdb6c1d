"""Tells a file's layout from its first bytes."""

import codecs
import json
import re
from collections.abc import Iterator

from .compressed import CODECS, ZSTD_MAGIC, Compressed
from .framed import BARE, PREFIXED, Framed
from .limits import GiveUp, Patience
from .stage import Piece, Stage
from .text import Text

_MAGIC_BYTES = 8
_DEEPEST_WRAPPING = 3
# Bare protobuf starts with the byte of a newline. Its tag 0x12, which no text has, soon follows.
_TAG_OR_KEY = re.compile(rb'\x12|":')
_TAG_WITHIN = 512


class AnyLayout:
    """Holds the first bytes until they show the layout, then passes everything to the stage for it."""

    def __init__(self, patience: Patience, wrapping: int = 0) -> None:
        self._patience = patience
        self._wrapping = wrapping
        self._head = b""
        self._stage: Stage | None = None

    def feed(self, data: bytes) -> Iterator[Piece]:
        if self._stage:
            return self._stage.feed(data)
        self._head += data
        undecided = self._head[:1] == b"\n" and len(self._head) < _TAG_WITHIN and not _TAG_OR_KEY.search(self._head)
        return iter(()) if undecided or len(self._head) < _MAGIC_BYTES else self._start()

    def drain(self, final: bool) -> Iterator[Piece]:
        if final and not self._stage:
            yield from self._start()
        if self._stage:
            yield from self._stage.drain(final)

    def _start(self) -> Iterator[Piece]:
        head, self._head = self._head, b""
        self._stage = self._choose(head)
        return self._stage.feed(head)

    def _choose(self, head: bytes) -> Stage:
        for codec in CODECS:
            if head.startswith(codec.openings):
                if self._wrapping == _DEEPEST_WRAPPING:
                    raise GiveUp(f"it is compressed more than {_DEEPEST_WRAPPING} times over")
                return Compressed(codec, AnyLayout(self._patience, self._wrapping + 1), self._patience)
        if head[4:8] == ZSTD_MAGIC or (head[4:5] in (b"\n", b"{") and head[0] < 0x09 and any(head[:4])):
            return Framed(PREFIXED, self._patience)
        if head[:1] == b"\n" and (found := _TAG_OR_KEY.search(head, 0, _TAG_WITHIN)) and found[0] == b"\x12":
            return Framed(BARE, self._patience)
        text = Text(self._patience)
        encoding = json.detect_encoding(head)  # these two names come from a byte-order mark, the others are guesses
        return _AsUtf8(encoding, text) if encoding in ("utf-16", "utf-32") else text


class _AsUtf8:
    def __init__(self, encoding: str, text: Text) -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._text = text

    def feed(self, data: bytes) -> Iterator[Piece]:
        return self._text.feed(self._decoder.decode(data).encode())

    def drain(self, final: bool) -> Iterator[Piece]:
        return self._text.drain(final)
