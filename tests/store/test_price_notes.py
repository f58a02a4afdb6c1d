import subprocess
import sys
from pathlib import Path

import pytest
from builders import Script

from agentsight_tui.analysis import prices
from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.store.price_notes import NotesFile

DAY_NS = 86_400 * 10**9
JUNE_2025_NS = 1_748_736_000 * 10**9


def cost(notes, **about):
    return diagnose(
        Script(**about).user("Hi").reply("Hello.").run(), Options(price_notes=notes and NotesFile(str(notes)))
    ).cost


def cost_in_a_new_process(notes):
    """And whether it had to load the table."""
    program = f"import sys, test_price_notes as t; print(t.cost({str(notes)!r}), 'genai_prices' in sys.modules)"
    folders = [str(Path(__file__).parent), str(Path(__file__).parents[1] / "support")]
    command = [sys.executable, "-c", f"import sys; sys.path += {folders!r}; {program}"]
    price, loaded = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()
    return float(price), loaded == "True"


def test_a_later_process_has_the_price_without_loading_the_table(tmp_path):
    listed = cost(tmp_path / "prices")
    assert listed == cost(None) > 0
    assert cost_in_a_new_process(tmp_path / "prices") == (listed, False)


def test_notes_from_another_edition_of_the_table_are_void(tmp_path):
    listed = cost(tmp_path / "prices")
    (tmp_path / "old").write_text((tmp_path / "prices").read_text().replace('"edition":[', '"edition":[1,'))
    assert cost_in_a_new_process(tmp_path / "old") == (listed, True)


def test_a_price_that_has_changed_is_noted_for_its_own_time_only(tmp_path):
    times = JUNE_2025_NS, JUNE_2025_NS + 30 * DAY_NS
    before, after = (cost(tmp_path / "prices", model="o3", start_ns=time) for time in times)
    assert before == pytest.approx(5 * after)


@pytest.mark.parametrize("name", ["damaged", "damaged/below"])
def test_notes_that_cannot_be_read_or_written_cost_only_time(tmp_path, name):
    (tmp_path / "damaged").write_bytes(b'{"edition": \xff')
    assert cost(tmp_path / name) == cost(None)


def test_a_process_that_spares_the_table_has_the_price_once_another_has_noted_it(tmp_path, monkeypatch):
    monkeypatch.setattr(prices, "_find_model", None)
    run, early = Script().user("Hi").reply("Hello.").run(), NotesFile(str(tmp_path / "prices"), noted_only=True)
    assert diagnose(run, Options(price_notes=early)).cost is None
    listed, _ = cost_in_a_new_process(tmp_path / "prices")
    assert cost(tmp_path / "prices") == listed
