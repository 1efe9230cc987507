"""Makes flat messages, such as responses, from a column for each of their fields."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cogd.batches import batches
from cogd.columns import Column

# None leaves a field unset. A time is in microseconds since 1970.
Fields = dict[str, Column]

MAX_BYTES_BESIDE_TEXT = 16  # Of one field.
# So few stay in the processor's cache, and are gone before the garbage collector meets them.
MESSAGES_AT_ONCE = 300


def pick(fields: Fields, positions: list[int]) -> Fields:
    return {name: [column[row] for row in positions] for name, column in fields.items()}


def cut(fields: Fields, part: slice) -> Fields:
    return {name: column[part] for name, column in fields.items()}


def by_student(positions: Iterable[int], student_ids: Column) -> list[int]:
    """Brings each student's rows together, and otherwise keeps their order."""
    rows: dict[str, list[int]] = {student_id: [] for student_id in dict.fromkeys(student_ids)}
    for position in positions:
        rows[student_ids[position]].append(position)
    return [position for own in rows.values() for position in own]


def field_batches(fields: Fields) -> Iterator[slice]:
    """The fields that hold text must have "" in place of None."""
    count = len(next(iter(fields.values())))
    texts = [column for column in fields.values() if column and isinstance(column[0], str)]

    def bytes_in(part: slice) -> int:
        others: int = (part.stop - part.start) * len(fields) * MAX_BYTES_BESIDE_TEXT
        return others + sum(len("".join(column[part]).encode()) for column in texts)

    return batches(count, bytes_in)


def _add_some(add: Callable[[], Any], fields: Fields) -> None:
    messages = [add() for _ in next(iter(fields.values()))]
    for name, column in fields.items():
        for message, value in zip(messages, column, strict=True):
            if value is None:
                continue
            if name == "occurred_at":
                time = message.occurred_at
                time.seconds = value // 1_000_000
                if fraction := value % 1_000_000:
                    time.nanos = 1000 * fraction
            else:
                setattr(message, name, value)


def add_messages(repeated: Any, fields: Fields) -> None:
    """Makes them inside a request's list, since copying a message costs as much as making it."""
    for start in range(0, len(next(iter(fields.values()))), MESSAGES_AT_ONCE):
        _add_some(repeated.add, cut(fields, slice(start, start + MESSAGES_AT_ONCE)))
