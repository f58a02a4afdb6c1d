"""A model that is stuck repeats itself up to its token limit. Work that grew with the square would never end here."""

import pytest
from builders import Script
from cases import alarms
from entity_cases import exchange, warnings

from agentsight_tui.analysis.diagnosis import Options, diagnose
from agentsight_tui.analysis.redaction import RedactionSettings

BLANKS = " " * 1_000_000


@pytest.mark.parametrize(
    "filler",
    ["Very " * 200_000 + "5", "5," * 30_000, "$5 total $9 " * 10_000, "$5 " + "*" * 500_000 + "q 5 $9"],
    ids=["capitals", "numbers", "amounts", "stars"],
)
def test_a_value_after_endless_repetition_is_judged(filler):
    assert "$73.19" in warnings(exchange({"fare": 5}, f"It is the {filler}. The fare is $73.19."))


def test_the_one_wrong_cell_of_a_long_table_is_found():
    rows = [{"id": f"P-{10_000 + row}", "price": 100.25 + 3 * row} for row in range(3000)]
    table = "\n".join(f"| {row['id']} | ${row['price']} |" for row in rows)
    assert warnings(exchange(rows, table.replace("$7600.25", "$7600.52"))) == ["$7600.52"]


def test_a_command_is_read_past_a_long_run_of_blanks():
    run = Script().user("Go.").call("bash", {"command": f"ls{BLANKS}x; rm x"}, "ok").reply("Done.").run()
    assert diagnose(run).writes == (run.tool_steps[0].index,)


@pytest.mark.parametrize(
    "result",
    [{"very_" * 200_000 + "password": "hunter22"}, f"password: hunter22\nids: [{BLANKS}x]"],
    ids=["key", "list"],
)
def test_a_secret_beside_a_long_key_or_a_long_run_of_blanks_is_masked(result):
    run = Script().user("Go.").call("look_up", {}, result).reply("It is hunter22.").run()
    options = Options(redaction=RedactionSettings())
    assert diagnose(run, options).run.answer == "It is [SECRET_1]."
    assert alarms(run, options=options) == []
