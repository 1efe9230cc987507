"""Splits rows into requests that are within the server's limits."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from google.protobuf.message import Message

from cogd.errors import CallError
from cogd.reports import Place

MAX_ROWS = 10_000
# Larger requests compete for a server's memory. It also keeps embeddings below a million values.
MAX_BYTES = 1_900_000

Row = TypeVar("Row", bound=Message)


def batches(count: int, bytes_in: Callable[[slice], int]) -> Iterator[slice]:
    start = 0
    while start < count:
        length = min(MAX_ROWS, count - start)
        while length > 1 and (size := bytes_in(slice(start, start + length))) > MAX_BYTES:
            length = max(1, length * MAX_BYTES // size)
        yield slice(start, start + length)
        start += length


def message_batches(rows: Sequence[tuple[Place, Row]]) -> Iterator[tuple[list[Place], list[Row]]]:
    sizes = [row.ByteSize() for _, row in rows]
    for batch in batches(len(rows), lambda part: sum(sizes[part])):
        yield [place for place, _ in rows[batch]], [row for _, row in rows[batch]]


@contextmanager
def naming_rows(places: Sequence[Place]) -> Iterator[None]:
    """The server names a place in the request, such as updates[3]. This adds the table's row."""
    try:
        yield
    except CallError as error:
        if item := re.match(r"\w+\[(\d+)\]", error.field):
            error.args = (f"{error} ({item[0]} is {places[int(item[1])]})",)
        raise
