"""Turns replies into tables. The columns come from the descriptors, so new fields show up."""

import importlib.util
from array import array
from collections.abc import Container, Iterable, Iterator, MutableSequence, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.timestamp_pb2 import Timestamp

from cogd.cells import EPOCH, MICROSECOND
from cogd.columns import Column
from cogd.enums import enum_word
from cogd.fields import MESSAGES_AT_ONCE

Record = dict[str, Any]

COLUMN_OF_FIELD = {"revision": "score_revision"}  # As the command line's files name it.
# Numbers take less time and memory in arrays than in lists.
ARRAY_TYPES = {
    FieldDescriptor.TYPE_DOUBLE: "d",
    FieldDescriptor.TYPE_INT32: "q",
    FieldDescriptor.TYPE_INT64: "q",
}

Cells = MutableSequence[Any]
Found = tuple[FieldDescriptor, Cells]


@dataclass
class Result:
    fields: dict[str, FieldDescriptor]
    # A time is in microseconds since 1970. A list is a tuple, which rows may share.
    columns: dict[str, Any]
    index: Any = None  # For a frame.


def _is_time(field: FieldDescriptor) -> bool:
    return field.message_type is Timestamp.DESCRIPTOR and not field.is_repeated


def _converted(field: FieldDescriptor, values: Column) -> Column:
    if enum := field.enum_type:
        words = {number: enum_word(enum, number) for number in set(values)}
        return [words[number] for number in values]
    if field.type == field.TYPE_STRING and not all(values):
        return [text or None for text in values]
    return values


def _list_column(field: FieldDescriptor, lists: Iterable[Any]) -> Column:
    if field.message_type:
        return [to_records(tabulate(type(each[0]), each)) if each else () for each in lists]
    if field.enum_type:
        return [_converted(field, each[:]) for each in lists]
    return [tuple(each[:]) if each else () for each in lists]


def _column(field: FieldDescriptor, messages: Sequence[Any]) -> Cells:
    name = field.name
    values = map(attrgetter(name), messages)
    if field.is_repeated:
        return _list_column(field, values)
    if not field.has_presence and field.type in ARRAY_TYPES:
        return array(ARRAY_TYPES[field.type], list(values))
    if _is_time(field):
        cells = [time.seconds * 1_000_000 + time.nanos // 1000 for time in values]
    else:
        cells = _converted(field, list(values))
    if not field.has_presence or all(cells):  # Only a zero can be unset.
        return cells
    both = zip(cells, messages, strict=True)
    return [cell if cell or message.HasField(name) else None for cell, message in both]


def _columns(fields: Sequence[FieldDescriptor], messages: Sequence[Any]) -> Iterator[Found]:
    """A nested message's fields join their parent's."""
    for field in fields:
        if field.message_type and not field.is_repeated and not _is_time(field):
            nested = list(map(attrgetter(field.name), messages))
            yield from _columns(field.message_type.fields, nested)
        else:
            yield field, _column(field, messages)


def _long_columns(fields: Sequence[FieldDescriptor], messages: Iterable[Any]) -> list[Found]:
    found: list[tuple[FieldDescriptor, Any]] = list(_columns(fields, []))
    rest = iter(messages)
    while some := list(islice(rest, MESSAGES_AT_ONCE)):
        for (_, column), (_, cells) in zip(found, _columns(fields, some), strict=True):
            column += cells
    return found


def _columns_by_item(
    fields: Sequence[FieldDescriptor], messages: list[Any], list_name: str
) -> Iterator[Found]:
    lists = list(map(attrgetter(list_name), messages))
    counts = [len(items) or 1 for items in lists]
    for field in fields:
        if field.name == list_name:
            kind = cast(Descriptor, field.message_type)
            blank = [GetMessageClass(kind)()]  # An empty list gets a row too.
            items = chain.from_iterable(each[:] or blank for each in lists)
            yield from _long_columns(kind.fields, items)
        else:
            for inner, cells in _long_columns([field], messages):
                yield inner, list(chain.from_iterable(map(repeat, cells, counts)))


def tabulate(
    kind: type[Message],
    messages: Iterable[Message],
    *,
    row_for_each: str = "",
    without: Container[str] = (),
) -> Result:
    """A row for each message, or for each item of one of its lists."""
    fields = [f for f in cast(Descriptor, kind.DESCRIPTOR).fields if f.name not in without]
    result = Result({}, {})
    for field, cells in (
        _columns_by_item(fields, list(messages), row_for_each)
        if row_for_each
        else _long_columns(fields, messages)
    ):
        if (name := COLUMN_OF_FIELD.get(field.name, field.name)) not in without:
            result.fields[name], result.columns[name] = field, cells
    return result


def _record_column(field: FieldDescriptor, cells: Cells) -> Cells:
    if _is_time(field):
        return [None if micros is None else EPOCH + micros * MICROSECOND for micros in cells]
    # Made one by one in a loop, so many lists would set off the garbage collector again and again.
    return list(map(list, cells)) if field.is_repeated else cells


def to_records(result: Result) -> list[Record]:
    columns = [_record_column(result.fields[name], cells) for name, cells in result.columns.items()]
    return [dict(zip(result.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def _frame_column(field: FieldDescriptor, cells: Cells) -> Any:
    """pandas is slow to infer a type, and cannot for a column that has no values."""
    import numpy
    import pandas

    if _is_time(field):
        return pandas.DatetimeIndex(numpy.array(cells, "datetime64[us]"), tz="UTC").array
    if field.is_repeated or field.enum_type or field.type == field.TYPE_STRING:
        return numpy.fromiter(_record_column(field, cells), object, len(cells))
    if field.cpp_type in (field.CPPTYPE_DOUBLE, field.CPPTYPE_FLOAT):
        return numpy.array(cells, float)
    if field.has_presence:
        return cells
    return numpy.array(cells, bool if field.type == field.TYPE_BOOL else numpy.int64)


def to_frame_or_records(result: Result) -> Any:
    if importlib.util.find_spec("pandas") is None:
        return to_records(result)
    import pandas

    columns = {name: _frame_column(result.fields[name], c) for name, c in result.columns.items()}
    return pandas.DataFrame(columns, index=result.index, copy=False)
