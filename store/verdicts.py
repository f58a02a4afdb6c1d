"""Analyses runs that have been read back, each among its neighbouring turns."""

from collections.abc import Sequence

from ..analysis import diagnosis as rules
from ..analysis.conversation import Conversation
from ..analysis.diagnosis import Diagnosis
from ..analysis.options import Options
from .catalog import EARLIER_TURNS, LATER_TURNS
from .examination import Examiner, Turn, Verdict
from .index.row_making import rows_of
from .index.rows import spool_rows
from .loading import Loaded, load, masked, summarise


def judge(
    examiner: Examiner,
    groups: Sequence[Sequence[Turn]],
    tokens: dict[int, int] | None,
    kept: dict[str, Diagnosis] | None,
) -> list[Verdict]:
    verdicts: list[Verdict] = []
    rows: list[bytes] = []
    for turns in groups:
        loaded = [load(turn.stored, examiner.scratch, examiner.following) for turn in turns]
        for place, (turn, own) in enumerate(zip(turns, loaded, strict=True)):
            if not turn.judged:
                continue
            diagnosis, failure = diagnose_turn(loaded, place, turn.silent_ns, examiner.options)
            summary = summarise(diagnosis.run, own.run.conversation_id, diagnosis, failure)
            verdicts.append(Verdict(summary, own.first_file, own.flaws, own.lost))
            if tokens is not None:
                rows.append(rows_of(diagnosis, summary, own.places, tokens))
            if kept is not None:
                kept[turn.stored.id] = diagnosis
    for verdict, place in zip(verdicts, spool_rows(rows, examiner.scratch.spool), strict=False):
        verdict.rows = place
    return verdicts


def diagnose_turn(
    loaded: Sequence[Loaded], place: int, silent_ns: int | None, options: Options
) -> tuple[Diagnosis, str | None]:
    """With the reason, if the run could not be analysed."""
    own = loaded[place]
    if own.failure:
        return without_findings(own, options), own.failure
    runs = [turn.run for turn in loaded[max(0, place - EARLIER_TURNS) : place + LATER_TURNS + 1]]
    here = min(place, EARLIER_TURNS)
    conversation = Conversation(tuple(runs[:here]), tuple(runs[here + 1 :]))
    try:
        return rules.diagnose(own.run, options, conversation, silent_ns if own.run.status == "running" else None), None
    except Exception as error:  # a fault of ours in one run must not hide the others
        return without_findings(own, options), f"analysis failed: {error!r}"


def without_findings(own: Loaded, options: Options) -> Diagnosis:
    return Diagnosis(run=masked(own.run, options), options=options)
