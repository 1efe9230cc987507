"""Reads a table, which is a frame, or an iterable of records or of frames."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeGuard, TypeVar

from cogd.cells import NO_ID, is_blank
from cogd.errors import bad_rows
from cogd.reports import Place, Remark

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Table: TypeAlias = "DataFrame | Iterable[Mapping[Any, Any]] | Iterable[DataFrame]"
# The cells of the wanted columns that a row has. A blank cell is None.
Cells = dict[str, Any]
Item = TypeVar("Item")


def is_frame(table: object) -> "TypeGuard[DataFrame]":
    pandas = sys.modules.get("pandas")  # Whoever has a frame has imported pandas.
    return pandas is not None and isinstance(table, pandas.DataFrame)


def _cells_of(column: "Series[Any]") -> Iterable[object]:
    kind = getattr(column.dtype, "categories", column).dtype
    if kind.kind == "f" and getattr(kind, "itemsize", None) == 4:
        # Iterating over the column itself would widen these, and so add false digits.
        return column.to_numpy(dtype="float32", na_value=float("nan"))
    return column


def _is_missing(name: str, cell: object) -> bool:
    if isinstance(cell, str):
        return not cell or (cell in NO_ID and name.endswith("_id"))
    return is_blank(cell)


def _plain(heading: object) -> str:
    return str(heading).strip().lower()


@dataclass
class Rows(Generic[Item]):
    """What was made of each good row, and why the other rows are bad."""

    good: list[tuple[Place, Item]] = field(default_factory=list)
    bad: list[Remark] = field(default_factory=list)
    columns: dict[str, None] = field(default_factory=dict)  # All of the table's, in order.

    def all_good(self) -> list[tuple[Place, Item]]:
        if self.bad:
            raise bad_rows(self.bad, "nothing was sent")
        return self.good


def _frame_rows(
    frame: "DataFrame", wanted: Sequence[str], columns: dict[str, None]
) -> Iterator[tuple[Hashable, Cells]]:
    found: dict[str, Iterable[object]] = {}
    for heading, column in frame.items():
        columns[name := _plain(heading)] = None
        if name in found:
            raise ValueError(f"the table has two columns named {name}")
        if name in wanted:
            found[name] = _cells_of(column)
    for level, heading in enumerate(frame.index.names):
        if (name := _plain(heading)) in wanted and name not in found:
            columns[name] = None
            found[name] = _cells_of(frame.index.get_level_values(level).to_series())
    for label, *cells in zip(frame.index, *found.values(), strict=True):
        yield label, dict(zip(found, cells, strict=True))


def _labelled_rows(
    table: Table, wanted: Sequence[str], columns: dict[str, None]
) -> Iterator[tuple[Hashable, Cells]]:
    parts: Iterable[object] = [table] if is_frame(table) else table
    for position, part in enumerate(parts):
        if isinstance(part, Mapping):
            record = {_plain(heading): cell for heading, cell in part.items()}
            columns.update(dict.fromkeys(record))
            yield position, {name: record[name] for name in wanted if name in record}
        elif is_frame(part):
            yield from _frame_rows(part, wanted, columns)
        else:
            raise TypeError(
                "a table is a pandas frame or a list of dicts, but this is a "
                f"{type(table).__name__} that holds a {type(part).__name__}"
            )


def read_rows(
    table: Table, required: Sequence[str], optional: Sequence[str], make: Callable[[Cells], Item]
) -> Rows[Item]:
    """A row is bad if `make` raises ValueError. Columns may be in any letter case."""
    rows = Rows[Item]()
    blanks = dict.fromkeys(required)
    labelled = _labelled_rows(table, [*required, *optional], rows.columns)
    for position, (label, cells) in enumerate(labelled):
        place = Place(position, label)
        given = {name: None if _is_missing(name, cell) else cell for name, cell in cells.items()}
        try:
            rows.good.append((place, make(blanks | given)))
        except ValueError as fault:
            rows.bad.append(Remark(place, str(fault)))
    missing = [name for name in required if name not in rows.columns]
    if missing and (rows.columns or rows.good or rows.bad):
        raise ValueError(
            f"the table has no column {' or '.join(missing)}; "
            f"rename one of its columns: {', '.join(rows.columns)}"
        )
    return rows
