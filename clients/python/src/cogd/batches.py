"""Splits rows into requests that are within the server's limits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from cogd.errors import CallError
from cogd.reports import Place

MAX_ROWS = 10_000
# Larger requests compete for a server's memory. It also keeps embeddings below a million values.
MAX_BYTES = 1_900_000


class _Sized(Protocol):
    def ByteSize(self) -> int: ...


Row = TypeVar("Row", bound=_Sized)


def batches(rows: Iterable[tuple[Place, Row]]) -> Iterator[tuple[list[Place], list[Row]]]:
    places: list[Place] = []
    batch: list[Row] = []
    size = 0
    for place, row in rows:
        row_size = row.ByteSize()
        if batch and (len(batch) == MAX_ROWS or size + row_size > MAX_BYTES):
            yield places, batch
            places, batch, size = [], [], 0
        places.append(place)
        batch.append(row)
        size += row_size
    if batch:
        yield places, batch


@contextmanager
def naming_rows(places: Sequence[Place]) -> Iterator[None]:
    """The server names a place in the request, such as updates[3]. This adds the table's row."""
    try:
        yield
    except CallError as error:
        if item := re.match(r"\w+\[(\d+)\]", error.field):
            error.args = (f"{error} ({item[0]} is {places[int(item[1])]})",)
        raise
