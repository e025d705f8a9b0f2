"""Written dates, spoken dates and the periods in questions."""

from datetime import UTC, date, datetime

import pytest

from doxa.model.errors import InputError
from doxa.model.time import instant_of, moment
from doxa.recall.query.periods import period_in
from doxa.text.spoken_dates import read_time
from doxa.text.written_dates import iso_time

NOW = datetime(2025, 6, 11, 10, tzinfo=UTC)


@pytest.mark.parametrize("month", ["september", "sept", "sep", "sep."])
def test_each_reader_knows_the_same_months(month):
    assert iso_time(f"{month} 2020", day_first=None) == "2020-09"
    assert read_time(["in", month, "2020"], 0, NOW.date()).past == "2020-09"
    assert moment(period_in(f"in {month} 2020", instant_of(NOW)).start).date() == date(2020, 9, 1)


@pytest.mark.parametrize(
    "text", ["18 May", "18 May 99", "45 May 1999", "1999-13", "1999-18-05", "Tuesday", "9:30"]
)
def test_what_dateutil_would_guess_is_refused(text):
    with pytest.raises(InputError):
        iso_time(text, day_first=True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1999-05-06", "1999-05-06"),
        ("18 May 0020", "0020-05-18"),
        ("1 Febr 1999", "1999-02-01"),
        ("1999-05-18 09:30 GMT+02", "1999-05-18T09:30:00+02:00"),
    ],
)
def test_what_dateutil_would_misread_is_read_as_written(text, expected):
    assert iso_time(text, day_first=True) == expected
