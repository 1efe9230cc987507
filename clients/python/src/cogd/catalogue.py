"""Turns tables of concepts, prerequisites, labels and exercise records into messages."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from google.protobuf.message import Message

from cogd.cells import to_count, to_id, to_number, to_text, to_vector
from cogd.enums import enum_name
from cogd.errors import bad_rows
from cogd.reports import Place, Remark
from cogd.rows import Cells, Table, read_rows
from cogd.v1.course_pb2 import Concept
from cogd.v1.exercise_pb2 import ExerciseUpdate, LabelUpdate
from cogd.v1.prerequisite_pb2 import Prerequisite
from cogd.v1.record_pb2 import Embedding, ExerciseRecord, ExerciseStatus

# The field of a record that each column changes.
RECORD_FIELDS = {name: name for name in ("text", "url", "status", "choices", "embedding")} | {
    "expected_score": "difficulty"
}

Row = TypeVar("Row", bound=Message)


def _distinct(rows: Iterable[tuple[Place, Row]], *key_fields: str) -> list[tuple[Place, Row]]:
    """Drops rows that repeat an earlier one, as those of a log do. They must agree with it."""
    firsts: dict[tuple[str, ...], tuple[Place, Row]] = {}
    faults = []
    for place, row in rows:
        key = tuple(getattr(row, name) for name in key_fields)
        first_place, first = firsts.setdefault(key, (place, row))
        if first != row:
            faults.append(Remark(place, f"has the {key_fields[0]} of {first_place}, but differs"))
    if faults:
        raise bad_rows(faults, "nothing was sent")
    return list(firsts.values())


def _embedding(cell: object) -> Embedding:
    return Embedding(values=[] if cell is None else to_vector("embedding", cell))


def _concept(cells: Cells) -> Concept | None:
    if all(cell is None for cell in cells.values()):
        return None
    parent_id = cells.get("parent_id")
    return Concept(
        concept_id=to_id("concept_id", cells["concept_id"]),
        parent_id=None if parent_id is None else to_id("parent_id", parent_id),
        name=to_text("name", cells.get("name")),
        description=(
            to_text("description", cells["description"]) if "description" in cells else None
        ),
        embedding=_embedding(cells["embedding"]) if "embedding" in cells else None,
    )


def read_concepts(table: Table) -> list[tuple[Place, Concept]]:
    optional = ("parent_id", "name", "description", "embedding")
    rows = read_rows(table, ["concept_id"], optional, _concept).all_good()
    return _distinct(((place, row) for place, row in rows if row is not None), "concept_id")


def read_prerequisites(table: Table) -> list[tuple[Place, Prerequisite]]:
    columns = ("concept_id", "prerequisite_id")

    def prerequisite(cells: Cells) -> Prerequisite:
        return Prerequisite(**{name: to_id(name, cells[name]) for name in columns})

    return _distinct(read_rows(table, columns, (), prerequisite).all_good(), *columns)


def _label(cells: Cells) -> tuple[str, list[str]] | None:
    listed = cells["concept_id"]
    if listed is None or cells.get("source") == "inferred":
        return None
    if isinstance(listed, str) or not isinstance(listed, Iterable):
        listed = [listed]
    return to_id("exercise_id", cells["exercise_id"]), [to_id("concept_id", c) for c in listed]


def read_labels(table: Table) -> list[tuple[Place, LabelUpdate]]:
    """An update for each exercise, at the place of its first row."""
    rows = read_rows(table, ("exercise_id", "concept_id"), ["source"], _label)
    found: dict[str, tuple[Place, dict[str, None]]] = {}
    for place, label in rows.all_good():
        if label is not None:
            exercise_id, concept_ids = label
            found.setdefault(exercise_id, (place, {}))[1].update(dict.fromkeys(concept_ids))
    return [
        (place, LabelUpdate(exercise_id=exercise_id, labels={"concept_ids": list(concept_ids)}))
        for exercise_id, (place, concept_ids) in found.items()
    ]


def expect_labels(updates: list[tuple[Place, LabelUpdate]], table: Table) -> None:
    """An exercise that the table does not label is expected to have no labels."""
    expected = {row.exercise_id: row.labels.concept_ids for _, row in read_labels(table)}
    for _, update in updates:
        update.expected_labels.SetInParent()
        update.expected_labels.concept_ids.extend(expected.get(update.exercise_id, ()))


def _exercise(cells: Cells) -> tuple[tuple[str, ...], ExerciseUpdate]:
    text, url, status, choices, embedding, expected = map(cells.get, RECORD_FIELDS)
    statuses = ExerciseStatus.DESCRIPTOR
    record = ExerciseRecord(
        text=to_text("text", text) or None,
        url=to_text("url", url) or None,
        status=None if status is None else enum_name(statuses, "status", str(status).lower()),
        choices=None if choices is None else to_count("choices", choices),
        difficulty=None if expected is None else to_number("expected_score", expected),
        embedding=None if embedding is None else _embedding(embedding),
    )
    update = ExerciseUpdate(exercise_id=to_id("exercise_id", cells["exercise_id"]), record=record)
    return tuple(field for name, field in RECORD_FIELDS.items() if name in cells), update


def read_exercises(table: Table) -> dict[tuple[str, ...], list[tuple[Place, ExerciseUpdate]]]:
    """Groups the updates by the fields that their rows have, which are those to change."""
    rows = read_rows(table, ["exercise_id"], list(RECORD_FIELDS), _exercise)
    if "difficulty" in rows.columns and "expected_score" not in rows.columns:
        raise ValueError(
            "the column difficulty could be read either way round; if it is the share of right "
            "answers that you expect, rename it to expected_score, and otherwise drop it"
        )
    by_fields = defaultdict(list)
    for place, (fields, update) in rows.all_good():
        by_fields[fields].append((place, update))
    return {fields: _distinct(updates, "exercise_id") for fields, updates in by_fields.items()}
