from hypothesis import given
from hypothesis import strategies as st

from agentsight_tui.report.lines import fit, line, mark, plain, width_of, wrap
from agentsight_tui.report.page import Cell, Row, lay_out

texts = st.text(alphabet="ab \n\t杭州é🙂\x1b\x9b\u202e[]", max_size=120)


@given(texts, st.integers(1, 40))
def test_a_fitted_line_is_exactly_as_wide_as_asked_and_holds_no_control_code(text, width):
    fitted = fit(line(text), width)

    assert width_of(fitted) == width
    assert plain(fitted).isprintable()


@given(texts, texts, st.integers(12, 60))
def test_two_columns_stay_aligned_whatever_they_hold(left, right, width):
    lines = lay_out(Row(Cell(line(left), line("- ")), Cell(line(right))), width)

    assert {width_of(one) for one in lines} == {width}
    assert {width_of(line(plain(one).partition("│")[0])) for one in lines} == {(width - 3) // 2 + 1}


@given(st.text(alphabet="ab 杭州🙂", max_size=200), st.integers(2, 30))
def test_wrapping_loses_nothing_but_spaces(text, width):
    lines = wrap(line(text), width)

    assert "".join(map(plain, lines)).replace(" ", "") == text.replace(" ", "")
    assert max(map(width_of, lines)) <= width


def test_lines_break_between_words():
    assert list(map(plain, wrap(line("the pump ships on Monday"), 12))) == ["the pump", "ships on", "Monday"]


def test_a_mark_follows_its_characters_over_a_break():
    lines = wrap(mark(line("total 1150 dollars"), 6, 14, "lost"), 10)

    assert [text for one in lines for text, style in one if "lost" in style] == ["1150", "dol"]


def test_an_escape_sequence_is_shown_and_not_obeyed():
    assert plain(fit(line("\x1b]0;title\x07"), 30)).rstrip() == r"\x1b]0;title\x07"
