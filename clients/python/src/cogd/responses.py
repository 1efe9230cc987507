"""Turns the rows of a table into responses, each with an event id."""

import logging
import math
import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cogd.cells import to_count, to_id, to_number, to_text, to_time
from cogd.event_ids import ImportIds, derive_event_id
from cogd.reports import Place, Remark, Report
from cogd.rows import Cells, Table, read_rows
from cogd.v1.diagnosis_pb2 import Answer
from cogd.v1.response_pb2 import Response

REQUIRED = ("student_id", "exercise_id", "score")
OPTIONAL = ("max_score", "occurred_at", "event_id", "score_revision", "order_id", "concept_id")
TIME_COLUMN = re.compile(r"timestamp|(\b|_)(date|datetime|at)$|^(start_|end_)?time$")

Responses = Iterator[tuple[Place, Response]]

log = logging.getLogger("cogd")


class _Row(NamedTuple):
    response: bytes  # A message takes many times the memory of its bytes.
    order: float | None
    concept_id: str


def _answer_fields(cells: Cells) -> dict[str, Any]:
    score = to_number("score", cells["score"])
    full = cells.get("max_score")
    max_score = 1.0 if full is None else to_number("max_score", full)
    if max_score <= 0:
        raise ValueError(f"max_score {max_score:g} is not positive")
    if score < 0:
        raise ValueError(f"score {score:g} is below 0")
    if score > max_score:
        raise ValueError(
            f"score {score:g} is above max_score {max_score:g}; give the full score as max_score"
        )
    return {
        "exercise_id": to_id("exercise_id", cells["exercise_id"]),
        "score": score,
        "max_score": max_score,
        "occurred_at": to_time("occurred_at", cells.get("occurred_at")),
    }


def _read_row(cells: Cells) -> _Row:
    student_id = to_id("student_id", cells["student_id"])
    response = Response(student_id=student_id, **_answer_fields(cells))
    if (event_id := cells.get("event_id")) is not None:
        response.event_id = to_id("event_id", event_id)
    if (revision := cells.get("score_revision")) is not None:
        response.revision = to_count("score_revision", revision)
        if response.revision and not response.event_id:
            raise ValueError("score_revision needs the event_id of the response that it regrades")
    order, concepts = cells.get("order_id"), cells.get("concept_id")
    return _Row(
        response.SerializeToString(),
        None if order is None else to_number("order_id", order),
        str(concepts) if isinstance(concepts, Iterable) else to_text("concept_id", concepts),
    )


def read_answers(table: Table) -> list[Answer]:
    rows = read_rows(
        table,
        ("exercise_id", "score"),
        ("max_score", "occurred_at"),
        lambda cells: Answer(**_answer_fields(cells)),
    )
    return [answer for _, answer in rows.all_good()]


def read_responses(table: Table, is_import: bool, report: Report) -> Responses:
    """Puts the bad rows in the report at once, and the repeats as the result is read."""
    rows = read_rows(table, REQUIRED, OPTIONAL, _read_row)
    if "occurred_at" not in rows.columns:
        for column in filter(TIME_COLUMN.search, rows.columns):
            log.warning("the column %r is ignored; if it has times, name it occurred_at", column)
    rows.good.sort(key=lambda each: math.inf if each[1].order is None else each[1].order)
    report.rejected += rows.bad
    return _with_event_ids(rows.good, is_import, report)


def _with_event_ids(rows: list[tuple[Place, _Row]], is_import: bool, report: Report) -> Responses:
    import_ids = ImportIds()
    first_places: dict[str, Place] = {}
    for place, (serialized, order, concept_id) in rows:
        response = Response.FromString(serialized)
        if not response.event_id:
            if is_import:
                response.event_id = import_ids.next(response, order, concept_id)
            elif response.HasField("occurred_at"):
                response.event_id = derive_event_id(response)
            else:
                response.event_id = str(uuid.uuid4())
            if (first := first_places.setdefault(response.event_id, place)) is not place:
                report.duplicate += 1
                advice = "if it is a further attempt, give the rows an event_id"
                report.notes.append(Remark(place, f"is the same response as {first}; {advice}"))
                continue
        yield place, response
