"""Reads one cell of a table. `name` is its column, and a bad cell raises ValueError."""

import math
import reprlib
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from decimal import Decimal
from numbers import Integral, Real
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from google.protobuf.timestamp_pb2 import Timestamp

MAX_ID_BYTES = 256
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
LOCAL_EPOCH = datetime(1970, 1, 1)
FIRST_MICROS, END_MICROS = -62_135_596_800_000_000, 253_402_300_800_000_000
MICROSECOND = timedelta(microseconds=1)
DATE_LENGTH = len("2026-03-31")
# What databases, R and spreadsheets write for a missing value. Case matters, since Na is a name.
NO_ID = frozenset(
    ["NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", ".", "-"]
)

Id = str | int | UUID
Time = datetime | date | str | float


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell
    if isinstance(cell, float):
        return math.isnan(cell)
    if cell is None or isinstance(cell, int) or type(cell) is datetime:
        return cell is None
    pandas = sys.modules.get("pandas")
    return pandas is not None and pandas.isna(cell) is True


def _bad(name: str, cell: object, fault: str) -> ValueError:
    return ValueError(
        f"{name} is missing" if is_blank(cell) else f"{name} {reprlib.repr(cell)} {fault}"
    )


def to_text(name: str, cell: Any) -> str:
    """Writes a whole number without a point, since one NaN makes pandas turn 7 into 7.0."""
    if isinstance(cell, str):
        return cell
    if is_blank(cell):
        return ""
    if isinstance(cell, UUID):
        return str(cell)
    if isinstance(cell, bool) or not isinstance(cell, Real | Decimal) or not math.isfinite(cell):
        raise _bad(name, cell, "is neither text nor a number")
    number: Any = cell
    if number != int(number):
        return str(number)
    if not isinstance(cell, Integral | Decimal) and number + type(number)(1) - number != 1:
        raise _bad(name, cell, "may have lost digits as a float; read the column as text")
    return str(int(number))


def to_id(name: str, cell: object) -> str:
    # A log may have a new id in every row, so the usual ids skip the checks that cannot fail.
    text = str(cell) if type(cell) is int else cell
    if type(text) is str and text.isascii() and 0 < len(text) <= MAX_ID_BYTES and "\0" not in text:
        return text
    text = to_text(name, cell)
    if isinstance(cell, Real) and text and not float(cell).is_integer():
        # As floats, the exercises 1.1 and 1.10 are the same.
        raise _bad(name, cell, "is a float with a fraction; read the column as text")
    if not 0 < len(text.encode(errors="replace")) <= MAX_ID_BYTES:
        raise _bad(name, cell, f"is longer than {MAX_ID_BYTES} bytes")
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise _bad(name, cell, "has a NUL, or is not valid Unicode")
    return text


def optional_id(name: str, value: Id | None) -> str | None:
    """None means no filter. An empty id or NaN is an error, or it would select everyone."""
    return None if value is None else to_id(name, value)


def to_ids(name: str, cells: Id | Iterable[Id]) -> list[str]:
    """Takes one id or several."""
    if isinstance(cells, str) or not isinstance(cells, Iterable):
        return [to_id(name, cells)]
    if hasattr(cells, "columns"):  # Iterating over a frame gives its headings.
        raise ValueError(f"{name} is a frame; give one of its columns")
    return [to_id(f"{name}[{position}]", cell) for position, cell in enumerate(cells)]


def to_number(name: str, cell: object) -> float:
    # By way of its text, the 32-bit float 0.1 is 0.1, and not 0.10000000149.
    text = str(cell).strip().lower()
    try:
        number = float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        raise _bad(name, cell, "is not a number") from None
    if not math.isfinite(number):
        raise _bad(name, cell, "is not a finite number")
    return number + 0.0  # This turns -0 into 0.


def to_count(name: str, cell: object) -> int:
    number = to_number(name, cell)
    if not number.is_integer() or not 0 <= number < 2**53:
        raise _bad(name, cell, "is not a whole number from 0")
    return int(number)


def to_vector(name: str, cell: object) -> list[float]:
    if isinstance(cell, str):
        cell = cell.strip("[] ").replace(",", " ").split()
    if not isinstance(cell, Iterable):
        raise _bad(name, cell, "is not a list of numbers")
    values: list[Any] = cell.tolist() if hasattr(cell, "tolist") else list(cell)
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(sum(numbers := list(map(float, values)))):
            return numbers
    return [to_number(name, value) for value in values]  # This finds the value at fault.


def to_zone(zone: str | tzinfo) -> tzinfo:
    try:
        return ZoneInfo(zone) if isinstance(zone, str) else zone
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"time_zone {zone!r} is not a name such as Asia/Shanghai") from None


def _in_zone(name: str, local: datetime, zone: tzinfo) -> datetime:
    early, late = (
        datetime.combine(local.date(), local.time().replace(fold=fold), zone) for fold in (0, 1)
    )
    if early.utcoffset() != late.utcoffset():
        raise _bad(
            name,
            str(local),
            f"is skipped or repeated when {zone} changes its clocks; add its offset",
        )
    return early


def _unix_micros(name: str, cell: object, number: float) -> int:
    for per_second in (1, 1e3, 1e6):
        if 1e9 <= number / per_second < 3e9:
            return int(number * (1e6 / per_second))
    raise _bad(name, cell, "is not a Unix time in seconds, milliseconds or microseconds")


def micros_reader(zone: tzinfo) -> Callable[[str, object], int]:
    """Reads times as microseconds since 1970. A time without a zone is in `zone`."""
    since = datetime.__sub__  # pandas overrides the operator with a slow one of a narrower range.

    def to_micros(name: str, cell: object) -> int:
        is_utc = zone is UTC
        if isinstance(cell, datetime):
            moment = cell
        else:
            text = str(cell).strip()
            if text.replace(".", "", 1).isdecimal():
                return _unix_micros(name, cell, float(text))
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                raise _bad(name, cell, "is not a time such as 2026-03-31T14:05:00Z") from None
            # To the server, midnight UTC means a date without a time of day.
            is_utc = is_utc or len(text) <= DATE_LENGTH
        if moment.tzinfo is None:
            if is_utc:
                return since(moment, LOCAL_EPOCH) // MICROSECOND
            moment = _in_zone(name, moment, zone)
        micros = since(moment, EPOCH) // MICROSECOND
        if not FIRST_MICROS <= micros < END_MICROS:
            raise _bad(name, cell, "is outside the years 1 to 9999")
        return micros

    return to_micros


def to_timestamp(micros: int) -> Timestamp:
    return Timestamp(seconds=micros // 1_000_000, nanos=micros % 1_000_000 * 1000)


def to_time(name: str, cell: object, zone: tzinfo) -> Timestamp | None:
    return None if is_blank(cell) else to_timestamp(micros_reader(zone)(name, cell))
