"""What `search` prints: each run that matched, and where its words were found."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from ..analysis.plurals import counted
from ..store.query.probe import Hit
from ..store.summary import RunSummary
from . import units
from .ids import short_id
from .lines import joined, line
from .page import Row, row
from .run_json import JsonObject
from .run_text import labelled, run_rows
from .safe import one_line


class Match(Struct, frozen=True):
    run: RunSummary
    hits: Sequence[Hit]


def match_rows(matches: Sequence[Match], total: int, *, analysed: bool) -> Iterator[Row]:
    """Runs that are `analysed` come with what `check` says of them."""
    for match in matches:
        run = match.run
        first, *rest = run_rows(run, notes=False) if analysed else (_listed(run), row())
        yield from (first, *(shown for hit in match.hits for shown in _hit_rows(hit)), *rest)
    yield row(f"Found {counted(len(matches), 'run')} of {total:,}.")


def match_object(match: Match) -> JsonObject:
    run = match.run
    return {
        "id": run.id,
        "source": run.source,
        "start_ns": run.start_ns,
        "hits": [
            {
                "span_id": hit.span_id or None,
                "span": hit.span or None,
                "field": hit.field,
                "text": hit.snippet.match,
                "snippet": hit.snippet.before + hit.snippet.match + hit.snippet.after,
            }
            for hit in match.hits
        ],
    }


def _listed(run: RunSummary) -> Row:
    """Only what is known of a run before it is analysed."""
    when = units.clock(run.start_ns)
    return row((short_id(run.id), "strong"), f"  {when}  " if when else "  ", (one_line(run.source), "dim"))


def _hit_rows(hit: Hit) -> Iterator[Row]:
    place = [line((one_line(text, 80), style)) for text, style in ((hit.span, ""), (hit.field, "dim")) if text]
    span_id = f"  [{one_line(hit.span_id, 40)}]" if hit.span_id else ""
    yield labelled(("in", "dim"), *joined(" › ", place), (span_id, "dim"))
    before, after = one_line(f"{hit.snippet.before}|")[:-1], one_line(f"|{hit.snippet.after}")[1:]
    yield labelled(("", ""), before, (one_line(hit.snippet.match), "match"), after)
