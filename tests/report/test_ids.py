import pytest

from agentsight_tui.report.ids import short_id


@pytest.mark.parametrize(
    ("run_id", "short"),
    [
        ("7f3a91c2" + "0" * 24, "7f3a91c2"),
        ("7f3a91c2-0000-4000-8000-000000000000", "7f3a91c2"),
        ("support-0017", "support-0017"),
        ("nightly-eval-2027-01-02-support-0017", "nightly-eva…support-0017"),
        ("red\x1b[31m", "red\\x1b[31m"),
    ],
)
def test_a_short_id_keeps_what_tells_runs_apart(run_id, short):
    assert short_id(run_id, 24) == short
