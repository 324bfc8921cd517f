"""Times as archives and spreadsheets write them."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Any, Literal, TypeAlias

from agentguard.events import from_iso
from agentguard.messages.quoting import quoted

DateOrder: TypeAlias = Literal["dmy", "mdy"]

_CLOCK = r"(?:[T ,]+(?:at )?(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(z|utc|gmt|[+-]\d\d:?\d\d)?)?"
_WRITTEN = rf"(?i)(?:[a-z]{{3,9}}, )?(\d+|[a-z]+)[-/. ]+(\d+|[a-z]+)[-/., ]+(\d+){_CLOCK}"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class AmbiguousDate(ValueError):
    """Day and month could be either way round."""


def epoch(value: Any, order: DateOrder | None = None) -> float | None:
    """Reads a time as archives and spreadsheets write it. One without a zone is UTC.

    Args:
        value: A date as text, or a count of seconds, ms, µs or ns since 1970.
        order: For a date such as 01/02/2026, "dmy" or "mdy".

    Returns:
        Epoch seconds. None for None, for empty text, and for a stand-in such as the year 1.

    Raises:
        ValueError: If it is not a time, or its day and month could be either way round.
    """
    if isinstance(value, str):
        if value[-1:] == "Z":  # As nearly every log writes it.
            try:
                return plausible(datetime.fromisoformat(value).timestamp())
            except ValueError:
                pass
        value = value.strip()
        if not value:
            return None
        if value[4:5] == "-" or (len(value) == 8 and value.isdigit()):
            try:
                return plausible(from_iso(value))
            except ValueError:
                pass
        try:
            value = float(value)
        except ValueError:
            return _written(value, order)
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e20:
        raise _not_a_time(value)
    return plausible(next(value / unit for unit in (1, 10**3, 10**6, 10**9) if value < unit * 10**11))


def plausible(time: float) -> float | None:
    """The time, or None if it is the year 1, 1970 or 9999, which programs write where they have no time."""
    return time if 0 < time < 1e11 else None


def date_order(text: str) -> DateOrder | None:
    """The order of day and month, if the date proves one, as 25/12/2026 does."""
    found = re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d", text)
    if found and int(found[1]) > 12:
        return "dmy"
    if found and int(found[2]) > 12:
        return "mdy"
    return None


def _written(text: str, order: DateOrder | None) -> float | None:
    """The time in a date as people write it, such as `25/12/2026 9:30 pm` or `Fri, 25 Dec 2026`."""
    if not (found := re.fullmatch(_WRITTEN, " ".join(text[:80].split()))):
        raise _not_a_time(text)
    first, second, third, hour, minute, seconds, am_or_pm, zone = found.groups()
    year, month, day = _year_month_day(text, first, second, third, order or date_order(text))
    try:
        century = 2000 if len(year) == 2 else 0
        date = datetime(century + int(year), _month_number(month), int(day), tzinfo=_zone(zone))
        moment = date.replace(hour=_hour_of_day(int(hour or 0), am_or_pm), minute=int(minute or 0))
    except (ValueError, OverflowError):
        raise _not_a_time(text) from None
    return plausible(moment.timestamp() + float((seconds or "0").replace(",", ".")))


def _year_month_day(text: str, first: str, second: str, third: str, order: DateOrder | None) -> tuple[str, str, str]:
    if first.isdigit() and len(first) == 4:
        return first, second, third
    if first.isalpha() or (order == "mdy" and second.isdigit()):
        return third, first, second
    has_dots = f"{first}.{second}." in text  # Those who write dots put the day first.
    if second.isalpha() or order == "dmy" or has_dots or int(first) == int(second):
        return third, second, first
    raise AmbiguousDate(f"{text!r} could have its day or its month first. Say which: --dates dmy or --dates mdy.")


def _month_number(month: str) -> int:
    if month.isdigit():
        return int(month)
    return _MONTHS.index(month[:3].lower()) + 1


def _hour_of_day(hour: int, am_or_pm: str | None) -> int:
    if am_or_pm is None:
        return hour
    return hour % 12 + (12 if am_or_pm.lower() == "pm" else 0)


def _zone(written: str | None) -> tzinfo | None:
    if written and written[0] in "+-":
        return datetime.strptime(written, "%z").tzinfo
    return UTC


def _not_a_time(value: Any) -> ValueError:
    return ValueError(f"{quoted(value)} is not a time. Write it like 2026-10-12T07:15:00Z.")
