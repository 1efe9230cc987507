"""Reads tables of responses, of answers and of pairs as the fields of their messages."""

import logging
import math
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo

from cogd.cells import micros_reader, to_count, to_id, to_number, to_text, to_timestamp
from cogd.columns import Column, Columns, Table
from cogd.fields import Fields, by_student, pick
from cogd.v1.response_pb2 import Response

REQUIRED = ("student_id", "exercise_id", "score")
# The other optional numbers of a response, each with the reader of its column.
DETAILS = {
    field.name: to_number if field.type == field.TYPE_DOUBLE else to_count
    for field in Response.DESCRIPTOR.fields
    if field.has_presence and not field.message_type and field.name not in ("score", "max_score")
}
OPTIONAL_IN_ANSWER = ("max_score", "occurred_at", "event_id", *DETAILS)
OPTIONAL = (*OPTIONAL_IN_ANSWER, "score_revision", "order_id", "concept_id", "choice")
TIME_COLUMN = re.compile(r"timestamp|(\b|_)(date|datetime|at)$|^(start_|end_)?time$")

log = logging.getLogger("cogd")


@dataclass
class Log:
    """Each student's good rows come together, by their order_id and then in the table's order."""

    table: Columns
    positions: list[int]  # In the table.
    fields: Fields  # Those of Response, and concept_id and order_id if the table has them.


def _exact(number: float) -> str:
    return repr(number).removesuffix(".0")


def _to_score(name: str, cell: object) -> float:
    if (score := to_number(name, cell)) < 0:
        raise ValueError(f"score {_exact(score)} is below 0")
    return score


def _to_max_score(name: str, cell: object) -> float:
    if (max_score := to_number(name, cell)) <= 0:
        raise ValueError(f"max_score {_exact(max_score)} is not positive")
    return max_score


def _to_concept_text(name: str, cell: object) -> str:
    return str(cell) if isinstance(cell, Iterable) else to_id(name, cell)


def _to_choice(name: str, cell: object) -> str:
    text = to_text(name, cell).strip()
    return text and to_id(name, text)


def _time_field(table: Columns, zone: tzinfo) -> Fields:
    if "occurred_at" not in table.headings:
        return {}
    return {"occurred_at": table.read("occurred_at", micros_reader(zone), None)}


def _answer_fields(table: Columns, zone: tzinfo) -> Fields:
    scores = table.read("score", _to_score)
    max_scores = table.read("max_score", _to_max_score, 1.0)
    for position, (score, max_score) in enumerate(zip(scores, max_scores, strict=True)):
        if score and max_score and score > max_score:
            table.refuse(
                position,
                f"score {_exact(score)} is above max_score {_exact(max_score)}; "
                "give the full score as max_score",
            )
    exercise_ids = table.read("exercise_id", to_id)
    fields = {"exercise_id": exercise_ids, "score": scores, "max_score": max_scores}
    fields |= _time_field(table, zone)
    if "event_id" in table.headings:
        fields["event_id"] = table.read("event_id", to_id, "")
    for name, reader in DETAILS.items():
        if name in table.headings:
            fields[name] = table.read(name, reader, None)
    return fields


def _refuse_future_times(table: Columns, times: Column) -> None:
    """The server would refuse only these rows, and store the older ones in the wrong zone."""
    now = time.time()
    now_micros = int(now * 1e6)
    for position, micros in enumerate(times):
        if micros and micros > now_micros:
            moment = to_timestamp(micros)
            # Clocks differ by minutes, and a date without a time starts up to 14 hours early.
            if moment.seconds - now > (300 if moment.seconds % 86_400 else 14 * 3600):
                table.refuse(
                    position,
                    f"occurred_at {moment.ToJsonString()} is in the future; "
                    "if the table has local times, give time_zone",
                )


def _read_revisions(table: Columns, fields: Fields) -> Column:
    revisions = table.read("score_revision", to_count, None)
    blanks = [None] * len(revisions)
    rows = zip(
        revisions, fields.get("event_id", blanks), fields.get("occurred_at", blanks), strict=True
    )
    for position, (revision, event_id, micros) in enumerate(rows):
        # The row was listed from a course, which can find its response only by an id or a time.
        if revision is not None and not event_id and (revision or micros is None):
            table.refuse(
                position,
                "score_revision needs the event_id of a stored response; "
                "to store a new response, leave it empty",
            )
    return revisions


def _warn_of_missing_times(table: Columns, times: Column | None) -> None:
    if times is None:
        for column in filter(TIME_COLUMN.search, table.headings):
            log.warning("the column %r is ignored; if it has times, name it occurred_at", column)
    elif 0 < (untimed := times.count(None)) < len(times):
        log.warning(
            "no time is given for %d of the responses; they count as their students' latest, "
            "which distorts proficiency if they are not, so give them times, even rough ones",
            untimed,
        )


def read_answers(given: Table, zone: tzinfo) -> Fields:
    table = Columns(given, ("exercise_id", "score"), OPTIONAL_IN_ANSWER)
    fields = _answer_fields(table, zone)
    table.all_good()
    return fields


def read_pairs(given: Table, zone: tzinfo) -> tuple[list[int], Fields]:
    """Gives the rows' positions too. Each student's pairs come together, so that the server reads
    the student's history once, and not for each batch."""
    table = Columns(given, ("student_id", "exercise_id"), ["occurred_at"])
    fields = {name: table.read(name, to_id) for name in ("student_id", "exercise_id")}
    fields |= _time_field(table, zone)
    positions = by_student(table.all_good(), fields["student_id"])
    return positions, pick(fields, positions)


def read_log(given: Table, zone: tzinfo) -> Log:
    table = Columns(given, REQUIRED, OPTIONAL)
    fields = {"student_id": table.read("student_id", to_id)} | _answer_fields(table, zone)
    _refuse_future_times(table, fields.get("occurred_at", []))
    if "score_revision" in table.headings:
        fields["revision"] = _read_revisions(table, fields)
    if "choice" in table.headings:
        fields["choice"] = table.read("choice", _to_choice, "")
    if "order_id" in table.headings:
        fields["order_id"] = table.read("order_id", to_number, None)
    if "concept_id" in table.headings:
        fields["concept_id"] = table.read("concept_id", _to_concept_text, "")
    positions = table.good()
    if order_ids := fields.get("order_id"):
        positions.sort(key=[math.inf if each is None else each for each in order_ids].__getitem__)
    positions = by_student(positions, fields["student_id"])
    fields = pick(fields, positions)
    _warn_of_missing_times(table, fields.get("occurred_at"))
    return Log(table, positions, fields)
