"""Hands each document to the format that knows it, and decides what is worth reporting."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

from ..formats import console, message_list
from ..formats.format import Decoder, Format, Origin
from ..formats.known import FORMATS
from ..problems import Problem
from ..spans import Record
from ..values import Json
from .limits import GiveUp, Patience
from .stage import Damage, Document, ListEnd, Long, Piece, Stray

type Read = Iterator[Record | Problem]

_CHAT = message_list.FORMAT
_STRAY_LISTED = 20
_DAMAGE_LISTED = 1000
_HELD = _DAMAGE_LISTED + 1
_NOT_A_RECORD = "not a trace record"


def format_of(document: Json) -> Format | None:
    if not isinstance(document, dict):
        return None
    return next((format_ for format_ in FORMATS if format_.recognises(document)), None)


def _format_of_opening(opening: Json) -> Format | None:
    return format_of(opening) or format_of({"messages": [opening]})


class Recognition:
    """Until a format is known nothing is reported, since the file may not be a trace at all."""

    def __init__(self, origin: Origin, label: str, patience: Patience, known: Format | None) -> None:
        self.format = known
        self.first_damage: Damage | None = None
        self._origin = origin
        self._label = label
        self._patience = patience
        self._decoders: dict[str, Decoder] = {}
        self._early: list[Document | Stray | Damage] = []
        self._held: Counter[type] = Counter()
        self._listed: Counter[int] = Counter()
        self._list: list[Document] = []  # chat messages in the top-level array at hand
        self._loose: list[Document] = []  # chat messages that are in no array: the file is their list
        self._loose_read = 0
        if known:
            patience.renew()

    def take(self, piece: Piece) -> Read:
        match piece:
            case Document():
                yield from self._guarded(lambda: self._document(piece), piece.place)
            case ListEnd():
                yield from self._end_list()
            case Long(opening):
                if self.format is None and opening and not _format_of_opening(opening):
                    raise GiveUp("its first record is in no known format")
            case Damage():
                yield from self._guarded(lambda: self._damage(piece), piece.place)
            case Stray():
                yield from self._unplaced(piece)

    def flush(self, final: bool) -> Read:
        if final:
            yield from self._end_list()
        if len(self._loose) > max(self._loose_read, 0 if final else 1):
            self._loose_read = len(self._loose)
            # Named after the file, not its content, so that it stays one run as it grows.
            name = blake2b(bytes(self._origin.path.absolute()), digest_size=16).hexdigest()
            yield from self._messages(self._loose, {"id": name})
        for decoder in self._decoders.values():
            yield from self._guarded(decoder.flush, None)
        if final:
            self._early, self._loose = [], []

    def problem(self, place: int | str | None, cause: str) -> Problem:
        if isinstance(place, str):
            return Problem(self._label, None, f"at {place}: {cause}")
        return Problem(self._label, place, cause)

    def _document(self, document: Document) -> Read:
        value, current = document.value, self.format
        format_ = current if current and current.recognises(value) else format_of(value)
        if format_ and self._is_believable(format_, document):
            yield from self._adopt(format_)
            yield from self._feed(format_, document)
        elif document.salvaged or not value:
            return
        elif current in (None, _CHAT) and self._is_message(document):
            (self._list if document.listed else self._loose).append(document)
            self._patience.renew()
        else:
            yield from self._unplaced(document)

    def _damage(self, damage: Damage) -> Read:
        if self.format is None:
            self.first_damage = self.first_damage or damage
            if not self._is_mostly_text() and (format_ := _format_of_opening(damage.opening)):
                yield from self._adopt(format_)
        yield from self._unplaced(damage)

    def _is_believable(self, format_: Format, document: Document) -> bool:
        if format_ is self.format:
            return True
        if format_ is _CHAT:
            return not document.salvaged and self._may_be_chat()
        # What an agent's log quotes is not a record of another format.
        return not document.salvaged or self.format is None or self.format.self_contained

    def _may_be_chat(self, messages: int = 0) -> bool:
        return not self._is_mostly_text(messages) if self.format is None else self.format is not console.FORMAT

    def _is_mostly_text(self, documents: int = 0) -> bool:
        """Source code, manuals and a program's output hold chat messages and bits of traces too, among much else."""
        return self._held[Stray] > 2 + documents // 2

    def _is_message(self, document: Document) -> bool:
        """Once a list has begun, what it may hold is for its format to say."""
        return bool(self._list if document.listed else self._loose) or _CHAT.recognises({"messages": [document.value]})

    def _adopt(self, format_: Format) -> Read:
        self.format = format_
        self._patience.renew()
        early, self._early = self._early, []
        if self._loose and format_ is not _CHAT:  # they were not what the file is about
            early += self._loose[self._loose_read :]
            self._loose, self._loose_read = [], 0
        for piece in early:
            yield from self._unplaced(piece)

    def _unplaced(self, piece: Document | Stray | Damage) -> Read:
        """What no format claims by itself: a log's lesser lines, other output, or damage."""
        if self.format is None:
            self._held[type(piece)] += 1
            if self._held[type(piece)] <= _HELD:
                self._early.append(piece)
        elif isinstance(piece, Damage):
            yield from self._report(piece.place, piece.cause, _DAMAGE_LISTED)
        elif isinstance(piece, Document) and not self.format.self_contained:
            self._patience.renew()
            yield from self._feed(self.format, piece)
        elif self.format is not console.FORMAT:  # which shares its stream by design
            yield from self._report(piece.place, _NOT_A_RECORD, _STRAY_LISTED)

    def _end_list(self) -> Read:
        if self._list:
            messages, self._list = self._list, []
            yield from self._messages(messages, {})

    def _messages(self, messages: list[Document], fields: dict[str, Json]) -> Read:
        if not self._may_be_chat(len(messages)):
            return
        whole: dict[str, Json] = {**fields, "messages": [message.value for message in messages]}
        yield from self._adopt(_CHAT)
        yield from self._feed(_CHAT, Document(whole, messages[0].place))

    def _feed(self, format_: Format, document: Document) -> Read:
        if (decoder := self._decoders.get(format_.name)) is None:
            decoder = self._decoders[format_.name] = format_.decoder(self._origin)
        return self._guarded(lambda: decoder.feed(document.value), document.place)

    def _guarded(self, read: Callable[[], Iterable[Record | Problem]], place: int | str | None) -> Read:
        try:
            yield from read()
        except ValueError as error:
            yield from self._report(place, str(error), _DAMAGE_LISTED)
        except Exception as error:  # a fault of ours on one record must not hide the others
            yield from self._report(place, f"unexpected {type(error).__name__}: {error}", _DAMAGE_LISTED)

    def _report(self, place: int | str | None, cause: str, most: int) -> Iterator[Problem]:
        self._listed[most] += 1
        if self._listed[most] <= most:
            yield self.problem(place, cause)
        elif self._listed[most] == most + 1:
            yield self.problem(place, f"{cause}; after {most} of these, no more are listed")
