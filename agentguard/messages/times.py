"""Times as archives and spreadsheets write them."""

import re
from datetime import UTC, datetime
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
    """Epoch seconds from a date, or from a count of seconds, ms, µs or ns. A time without a zone is UTC."""
    if isinstance(value, str):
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
    """Programs write the year 1, 1970 or 9999 where they have no time."""
    return time if 0 < time < 1e11 else None


def date_order(text: str) -> DateOrder | None:
    """The order that a date such as 25/12/2026 proves."""
    if found := re.match(r"\s*(\d\d?)[-/.](\d\d?)[-/.]\d\d", text):
        return "dmy" if int(found[1]) > 12 else "mdy" if int(found[2]) > 12 else None
    return None


def _written(text: str, order: DateOrder | None) -> float | None:
    if not (found := re.fullmatch(_WRITTEN, " ".join(text[:80].split()))):
        raise _not_a_time(text)
    first, second, third, hour, minute, seconds, half, zone = found.groups()
    order = order or date_order(text) or ("dmy" if f"{first}.{second}." in text else None)
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (order == "mdy" and second.isdigit()):
        month, day, year = first, second, third
    elif second.isalpha() or order == "dmy" or int(first) == int(second):
        day, month, year = first, second, third
    else:
        raise AmbiguousDate(f"{text!r} could have its day or its month first. Say which: --dates dmy or --dates mdy.")
    try:
        number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
        hours = int(hour or 0) % 12 + 12 * (half.lower() == "pm") if half else int(hour or 0)
        offset = datetime.strptime(zone, "%z").tzinfo if zone and zone[0] in "+-" else UTC
        moment = datetime(int(year) + 2000 * (len(year) == 2), number, int(day), hours, int(minute or 0), tzinfo=offset)
    except (ValueError, OverflowError):
        raise _not_a_time(text) from None
    return plausible(moment.timestamp() + float((seconds or "0").replace(",", ".")))


def _not_a_time(value: Any) -> ValueError:
    return ValueError(f"{quoted(value)} is not a time. Write it like 2026-10-12T07:15:00Z.")
