"""The ways to write one birth date, since a model rarely repeats it as the tool gave it."""

import re
from datetime import date

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH = "(?:" + "|".join(month[:3] for month in _MONTHS) + r")[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"

WRITTEN_DATE = (
    rf"\d{{4}}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|{_MONTH} {_DAY},? \d{{4}}"
    rf"|{_DAY} (?:of )?{_MONTH},? \d{{4}}"
)


def read_date(text: str) -> date | None:
    """With numbers alone, the month comes before the day unless it cannot."""
    written = re.match(WRITTEN_DATE, text.lower())
    if written is None:
        return None
    numbers = [int(digits) for digits in re.findall(r"\d+", written[0])]
    if len(numbers) == 2:
        month = next(number for number, name in enumerate(_MONTHS, 1) if name[:3] in written[0])
        day, year = numbers
    elif numbers[0] > 31:
        year, month, day = numbers
    else:
        month, day, year = numbers
        if month > 12:
            month, day = day, month
    try:
        return date(year, month, day)
    except ValueError:
        return None


def spellings(when: date) -> set[str]:
    year, name = when.year, _MONTHS[when.month - 1]
    ending = "th" if 10 < when.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(when.day % 10, "th")
    written = {f"{when:%Y%m%d}"}
    for month, day in ((str(when.month), str(when.day)), (f"{when.month:02}", f"{when.day:02}")):
        written.add(f"{year}年{month}月{day}日")
        for order in ((str(year), month, day), (month, day, str(year)), (day, month, str(year))):
            written |= {mark.join(order) for mark in "-/."}
    for month in (name, name[:3], f"{name[:3]}."):
        for day in (str(when.day), f"{when.day:02}", f"{when.day}{ending}"):
            written |= {f"{month} {day}, {year}", f"{month} {day} {year}", f"{day} {month} {year}"}
            written |= {f"{day} {month}, {year}", f"{day} of {month} {year}", f"{day} of {month}, {year}"}
    return written
