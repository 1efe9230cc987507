"""Turns tables of concepts, prerequisites, labels and exercise records into messages."""

from collections import defaultdict
from collections.abc import Container, Iterable
from operator import attrgetter
from typing import TypeVar

from google.protobuf.message import Message

from cogd.cells import to_count, to_id, to_number, to_text, to_vector
from cogd.columns import Columns, Table
from cogd.enums import enum_name
from cogd.errors import bad_rows
from cogd.reports import Place, Remark
from cogd.v1.course_pb2 import Concept
from cogd.v1.exercise_pb2 import ExerciseUpdate, LabelUpdate
from cogd.v1.prerequisite_pb2 import Prerequisite
from cogd.v1.record_pb2 import Embedding, ExerciseStatus, IrtParameters

# The field of a record that each column changes.
RECORD_FIELDS = {name: name for name in ("text", "url", "status", "choices", "embedding")} | {
    "expected_score": "difficulty"
}

STEPS = tuple(f"b{step}" for step in range(1, 22))
PARAMETERS = ("a", "b", "g", "u", *STEPS)  # As mirt names them.

Row = TypeVar("Row", bound=Message)


def _distinct(rows: Iterable[tuple[Place, Row]], *key_fields: str) -> list[tuple[Place, Row]]:
    """Drops rows that repeat an earlier one, as those of a log do. They must agree with it."""
    key_of = attrgetter(*key_fields)
    firsts: dict[object, tuple[Place, Row]] = {}
    faults = []
    for place, row in rows:
        first_place, first = firsts.setdefault(key_of(row), (place, row))
        if first is not row and first != row:
            faults.append(Remark(place, f"has the {key_fields[0]} of {first_place}, but differs"))
    if faults:
        raise bad_rows(faults, "nothing was sent")
    return list(firsts.values())


def _to_embedding(name: str, cell: object) -> Embedding:
    return Embedding(values=to_vector(name, cell))


def _to_concept_ids(name: str, cell: object) -> list[str]:
    cells = [cell] if isinstance(cell, str) or not isinstance(cell, Iterable) else cell
    return [to_id(name, each) for each in cells]


def _to_status(name: str, cell: object) -> str:
    return enum_name(ExerciseStatus.DESCRIPTOR, name, str(cell).lower())


def read_concepts(given: Table) -> list[tuple[Place, Concept]]:
    optional = ("parent_id", "name", "description", "embedding")
    table = Columns(given, ["concept_id"], optional)
    filled = [table.read(name, lambda *_: True, False) for name in ("concept_id", *optional)]
    table.skip(row for row, cells in enumerate(zip(*filled, strict=True)) if not any(cells))
    fields = {
        "concept_id": table.read("concept_id", to_id),
        "parent_id": table.read("parent_id", to_id, ""),
        "name": table.read("name", to_text, ""),
        "description": table.read("description", to_text, ""),
        "embedding": table.read("embedding", _to_embedding, Embedding()),
    }
    # A row that lacks a column leaves its field unset, which keeps what is stored.
    names = table.names_by_row()
    concepts = (
        (table.place(row), Concept(**{name: fields[name][row] for name in names[row]}))
        for row in table.all_good()
    )
    return _distinct(concepts, "concept_id")


def read_prerequisites(given: Table) -> list[tuple[Place, Prerequisite]]:
    names = ("concept_id", "prerequisite_id")
    table = Columns(given, names)
    later, earlier = (table.read(name, to_id) for name in names)
    prerequisites = (
        (table.place(row), Prerequisite(concept_id=later[row], prerequisite_id=earlier[row]))
        for row in table.all_good()
    )
    return _distinct(prerequisites, *names)


def read_labels(given: Table) -> list[tuple[Place, LabelUpdate]]:
    """An update for each exercise, at the place of its first row."""
    table = Columns(given, ("exercise_id", "concept_id"), ["source"])
    exercise_ids = table.read("exercise_id", to_id)
    lists = table.read("concept_id", _to_concept_ids, False)
    inferred = table.read("source", lambda _, cell: cell == "inferred", False)
    table.skip(row for row, listed in enumerate(lists) if listed is False or inferred[row])
    found: dict[str, tuple[int, list[str]]] = {}
    for row in table.all_good():
        found.setdefault(exercise_ids[row], (row, []))[1].extend(lists[row])
    return [
        (table.place(row), LabelUpdate(exercise_id=key, labels={"concept_ids": dict.fromkeys(ids)}))
        for key, (row, ids) in found.items()
    ]


def expect_labels(updates: list[tuple[Place, LabelUpdate]], table: Table) -> None:
    """An exercise that the table does not label is expected to have no labels."""
    expected = {row.exercise_id: row.labels.concept_ids for _, row in read_labels(table)}
    for _, update in updates:
        update.expected_labels.SetInParent()
        update.expected_labels.concept_ids.extend(expected.get(update.exercise_id, ()))


def _has_parameters(headings: Container[str]) -> bool:
    if "a" not in headings or ("b" not in headings and "b1" not in headings):
        return False
    if "c" not in headings or "g" in headings:
        return True
    if "d" in headings:
        return False  # They are the options of a question.
    raise ValueError(
        "the columns a, b and c may be parameters or a question's options; rename c to g if it is "
        "the chance of a guess, and otherwise drop them"
    )


def _to_parameters(
    a: float | None, b: float | None, g: float | None, u: float | None, *steps: float | None
) -> IrtParameters | None:
    given = [step for step in steps if step is not None]
    if a is None and b is None and not given:
        return None
    if a is None:
        raise ValueError("a is missing; for the Rasch model, write 1")
    if u not in (None, 1):
        raise ValueError(f"u {u} is not 1, and cogd has no upper asymptote")
    if None in steps[: len(given)]:
        raise ValueError(f"{STEPS[steps.index(None)]} is missing, but a later step is not")
    return IrtParameters(discrimination=a, difficulty=b, guessing=g, steps=given)


def _read_parameters(table: Columns) -> list[IrtParameters | None]:
    found: list[IrtParameters | None] = []
    columns = (table.read(name, to_number, None) for name in PARAMETERS)
    for position, cells in enumerate(zip(*columns, strict=True)):
        try:
            found.append(_to_parameters(*cells))
        except ValueError as fault:
            table.refuse(position, str(fault))
    return found


def read_exercises(given: Table) -> dict[tuple[str, ...], list[tuple[Place, ExerciseUpdate]]]:
    """Groups the updates by the fields that their rows have, which are those to change."""
    table = Columns(given, ["exercise_id"], [*RECORD_FIELDS, *PARAMETERS])
    has_parameters = _has_parameters(table.headings)
    if "difficulty" in table.headings and not (
        "expected_score" in table.headings or has_parameters
    ):
        raise ValueError(
            "the column difficulty could be read either way round; if it is the share of right "
            "answers that you expect, rename it to expected_score; if it is a parameter, rename it "
            "to b, and the discrimination to a; otherwise drop it"
        )
    readers = {
        "text": to_text,
        "url": to_text,
        "status": _to_status,
        "choices": to_count,
        "expected_score": to_number,
        "embedding": _to_embedding,
    }
    cells = {RECORD_FIELDS[name]: table.read(name, read, None) for name, read in readers.items()}
    fields = RECORD_FIELDS
    if has_parameters:
        fields = fields | {"a": "parameters"}
        cells["parameters"] = _read_parameters(table)
    exercise_ids = table.read("exercise_id", to_id)
    names = table.names_by_row()
    masks = {
        own: tuple(field for name, field in fields.items() if name in own) for own in set(names)
    }
    by_fields = defaultdict(list)
    for row in table.all_good():
        mask = masks[names[row]]
        record = {field: cells[field][row] for field in mask}
        update = ExerciseUpdate(exercise_id=exercise_ids[row], record=record)
        by_fields[mask].append((table.place(row), update))
    return {mask: _distinct(updates, "exercise_id") for mask, updates in by_fields.items()}
