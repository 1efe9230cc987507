"""Turns the rows of a table into responses, in the order of a log."""

import logging
import math
import re
import time
from collections.abc import Iterable
from datetime import tzinfo
from functools import partial
from typing import Any, NamedTuple

from cogd.cells import to_count, to_id, to_number, to_time
from cogd.rows import Cells, Rows, Table, read_rows
from cogd.v1.diagnosis_pb2 import Answer
from cogd.v1.response_pb2 import Response

REQUIRED = ("student_id", "exercise_id", "score")
# The other optional numbers of a response, each with the reader of its column.
DETAILS = {
    field.name: to_number if field.type == field.TYPE_DOUBLE else to_count
    for field in Response.DESCRIPTOR.fields
    if field.has_presence and not field.message_type and field.name not in ("score", "max_score")
}
OPTIONAL_IN_ANSWER = ("max_score", "occurred_at", "event_id", *DETAILS)
OPTIONAL = (*OPTIONAL_IN_ANSWER, "score_revision", "order_id", "concept_id")
TIME_COLUMN = re.compile(r"timestamp|(\b|_)(date|datetime|at)$|^(start_|end_)?time$")

log = logging.getLogger("cogd")


class LogRow(NamedTuple):
    student_number: int  # In the order of the students' first rows.
    order_id: float | None
    concept_id: str
    is_timed: bool
    response: bytes  # A message takes many times the memory of its bytes.

    def ByteSize(self) -> int:
        return len(self.response) + len(self.concept_id)


def _exact(number: float) -> str:
    return repr(number).removesuffix(".0")


def _answer_fields(cells: Cells, zone: tzinfo) -> dict[str, Any]:
    score = to_number("score", cells["score"])
    full, event_id = cells.get("max_score"), cells.get("event_id")
    max_score = 1.0 if full is None else to_number("max_score", full)
    if max_score <= 0:
        raise ValueError(f"max_score {_exact(max_score)} is not positive")
    if score < 0:
        raise ValueError(f"score {_exact(score)} is below 0")
    if score > max_score:
        raise ValueError(
            f"score {_exact(score)} is above max_score {_exact(max_score)}; "
            "give the full score as max_score"
        )
    return {
        "exercise_id": to_id("exercise_id", cells["exercise_id"]),
        "score": score,
        "max_score": max_score,
        "occurred_at": to_time("occurred_at", cells.get("occurred_at"), zone),
        "event_id": None if event_id is None else to_id("event_id", event_id),
    } | {
        name: read(name, cells[name])
        for name, read in DETAILS.items()
        if cells.get(name) is not None
    }


def _concept_text(cell: object) -> str:
    if cell is None:
        return ""
    return str(cell) if isinstance(cell, Iterable) else to_id("concept_id", cell)


def _is_future(seconds: int) -> bool:
    """Clocks differ by minutes, and a date without a time of day starts up to 14 hours early."""
    return seconds - time.time() > (300 if seconds % 86_400 else 14 * 3600)


def _read_row(zone: tzinfo, student_numbers: dict[str, int], cells: Cells) -> LogRow:
    student_id = to_id("student_id", cells["student_id"])
    response = Response(student_id=student_id, **_answer_fields(cells, zone))
    is_timed = response.HasField("occurred_at")
    # The server would refuse only this row, and store the older ones in the wrong zone.
    if is_timed and _is_future(response.occurred_at.seconds):
        raise ValueError(
            f"occurred_at {response.occurred_at.ToJsonString()} is in the future; "
            "if the table has local times, give time_zone"
        )
    if (revision := cells.get("score_revision")) is not None:
        response.revision = to_count("score_revision", revision)
        # The row was listed from a course, which can find its response only by an id or a time.
        if not response.event_id and (response.revision or not is_timed):
            raise ValueError(
                "score_revision needs the event_id of a stored response; "
                "to store a new response, leave it empty"
            )
    order_id = cells.get("order_id")
    return LogRow(
        student_numbers.setdefault(student_id, len(student_numbers)),
        None if order_id is None else to_number("order_id", order_id),
        _concept_text(cells.get("concept_id")),
        is_timed,
        response.SerializeToString(),
    )


def read_answers(table: Table, zone: tzinfo) -> list[Answer]:
    rows = read_rows(
        table,
        ("exercise_id", "score"),
        OPTIONAL_IN_ANSWER,
        lambda cells: Answer(**_answer_fields(cells, zone)),
    )
    return [answer for _, answer in rows.all_good()]


def read_log(table: Table, zone: tzinfo) -> Rows[LogRow]:
    """Each student's good rows come together, by their order_id and then in the table's order."""
    rows = read_rows(table, REQUIRED, OPTIONAL, partial(_read_row, zone, {}))
    if "occurred_at" not in rows.columns:
        for column in filter(TIME_COLUMN.search, rows.columns):
            log.warning("the column %r is ignored; if it has times, name it occurred_at", column)
    untimed = sum(not row.is_timed for _, row in rows.good)
    if 0 < untimed < len(rows.good):
        log.warning(
            "no time is given for %d of the responses; they count as their students' latest, "
            "which distorts proficiency if they are not, so give them times, even rough ones",
            untimed,
        )
    if "order_id" in rows.columns:
        rows.good.sort(key=lambda each: math.inf if each[1].order_id is None else each[1].order_id)
    rows.good.sort(key=lambda each: each[1].student_number)
    return rows
