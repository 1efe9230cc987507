"""Turns replies into tables. The columns come from the descriptors, so new fields show up."""

import importlib.util
from collections.abc import Iterable, Iterator, MutableSequence
from dataclasses import dataclass
from datetime import UTC
from typing import Any, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from cogd.enums import enum_word

Record = dict[str, Any]

COLUMN_OF_FIELD = {"revision": "score_revision"}  # As the command line's files name it.


@dataclass
class Result:
    fields: dict[str, FieldDescriptor]
    records: list[Record]
    index: Any = None  # For a frame.


def _column(field: FieldDescriptor) -> str:
    return COLUMN_OF_FIELD.get(field.name, field.name)


def _value(field: FieldDescriptor, value: Any) -> Any:
    if isinstance(value, Timestamp):
        return value.ToDatetime(UTC)
    if isinstance(value, Message):
        return {_column(inner): cell for inner, cell in _cells(value)}
    if isinstance(value, MutableSequence):
        return [_value(field, item) for item in value]
    if field.enum_type is not None:
        return enum_word(field.enum_type, value)
    return None if value == "" else value


def _cells(
    message: Message, parts: dict[str, Message | None] | None = None
) -> Iterator[tuple[FieldDescriptor, Any]]:
    """A nested message's fields join their parent's. `parts` replace fields, or drop them."""
    for field in cast(Descriptor, message.DESCRIPTOR).fields:
        value = getattr(message, field.name)
        if parts and field.name in parts and (value := parts[field.name]) is None:
            continue
        if isinstance(value, Message) and not isinstance(value, Timestamp):
            yield from _cells(value)
        elif field.has_presence and not message.HasField(field.name):
            yield field, None
        else:
            yield field, _value(field, value)


def tabulate(
    kind: type[Message], messages: Iterable[Message], *, row_for_each: str = "", without: str = ""
) -> Result:
    """A row for each message, or for each item of one of its lists."""
    blank = getattr(kind(), row_for_each).add() if row_for_each else None
    records = [
        {
            _column(field): cell
            for field, cell in _cells(message, {row_for_each: item, without: None})
        }
        for message in messages
        for item in getattr(message, row_for_each, None) or [blank]
    ]
    header = _cells(kind(), {row_for_each: blank, without: None})
    return Result({_column(field): field for field, _ in header}, records)


def to_records(result: Result) -> list[Record]:
    return result.records


def to_frame_or_records(result: Result) -> Any:
    if importlib.util.find_spec("pandas") is None:
        return result.records
    import pandas

    frame = pandas.DataFrame(result.records, index=result.index, columns=list(result.fields))
    # pandas cannot infer the type of a column that has no values.
    for name, field in result.fields.items():
        if field.message_type is Timestamp.DESCRIPTOR:
            frame[name] = frame[name].astype("datetime64[us, UTC]")
        elif field.type == field.TYPE_DOUBLE and field.default_value != []:
            frame[name] = frame[name].astype(float)
    return frame
