"""Reads a table, which is a frame, or an iterable of records or of frames, column by column."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from cogd.cells import NO_ID, is_blank
from cogd.errors import bad_rows
from cogd.reports import Place, Remark

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Table: TypeAlias = "DataFrame | Iterable[Mapping[Any, Any]] | Iterable[DataFrame]"
Column = list[Any]
Reader = Callable[[str, Any], Any]  # Takes a column's name and a cell, as those of cells.py do.

_NEEDED = object()


def is_frame(table: object) -> "TypeGuard[DataFrame]":
    pandas = sys.modules.get("pandas")  # Whoever has a frame has imported pandas.
    return pandas is not None and isinstance(table, pandas.DataFrame)


def _cells_of(column: "Series[Any]") -> Column:
    kind = getattr(column.dtype, "categories", column).dtype
    if kind.kind == "f" and getattr(kind, "itemsize", None) == 4:
        # Python's floats would widen these, and so add false digits.
        return list(column.to_numpy(dtype="float32", na_value=float("nan")))
    # Python's datetimes are much quicker than those of pandas, but have fewer years.
    if to_datetimes := getattr(column.array, "to_pydatetime", None):
        with suppress(ValueError):
            return list(to_datetimes())
    return column.astype(object).tolist()


def _plain(heading: object) -> str:
    return str(heading).strip().lower()


def _equal_cells_are_alike(cells: Column) -> bool:
    """They are not in general: True is no id although 1 is, and the Decimal 1.10 is not 1.1."""
    kinds = set(map(type, cells)) - {str, type(None)}
    return len(kinds) <= 1 and all(issubclass(kind, Real) for kind in kinds)


def _headings_of(part: object) -> tuple[object, ...] | None:
    return tuple(part) if isinstance(part, dict | Mapping) else None


class Columns:
    """The wanted columns of a table, in any letter case, and the first fault of each bad row.

    A row is known by its position, which is its index in every column.
    """

    def __init__(self, table: Table, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.headings: dict[str, None] = {}  # All of the table's, in order.
        self._wanted = {*required, *optional}
        self._cells: dict[str, Column] = {}
        self._labels: list[Hashable] = []
        self._parts: list[tuple[int, tuple[str, ...]]] = []  # The length and the columns of each.
        self._faults: dict[int, str | None] = {}  # A skipped row has None.
        parts: Iterable[Any] = [table] if is_frame(table) else table
        for headings, run in groupby(parts, _headings_of):
            if headings is not None:
                self._add_records(headings, run)
                continue
            for part in run:
                if not is_frame(part):
                    raise TypeError(
                        "a table is a pandas frame or a list of dicts, but this is a "
                        f"{type(table).__name__} that holds a {type(part).__name__}"
                    )
                self._add_frame(part)
        missing = [name for name in required if name not in self.headings]
        if missing and (self.headings or self._labels):
            raise ValueError(
                f"the table has no column {' or '.join(missing)}; "
                f"rename one of its columns: {', '.join(self.headings)}"
            )

    def read(self, name: str, reader: Reader, blank: object = _NEEDED) -> Column:
        """A cell is bad, and gives None, if `reader` raises ValueError.

        A blank cell gives `blank`. Without that argument, the reader gets None for it.
        """
        if name not in self._cells:
            return [blank] * len(self._labels)
        blank_texts = {"", *NO_ID} if name.endswith("_id") else {""}
        has_fault = False

        def read_cell(cell: object) -> object:
            nonlocal has_fault
            if cell in blank_texts if isinstance(cell, str) else is_blank(cell):
                if blank is not _NEEDED:
                    return blank
                cell = None
            try:
                return reader(name, cell)
            except ValueError as fault:
                has_fault = True
                return fault.with_traceback(None)

        cells = self._cells[name]
        # Most columns of a log have few different cells, so each of those is read once.
        if _equal_cells_are_alike(cells) and len(distinct := set(cells)) < len(cells) / 2:
            values = list(map({cell: read_cell(cell) for cell in distinct}.__getitem__, cells))
        else:
            values = list(map(read_cell, cells))
        for position, value in enumerate(values if has_fault else ()):
            if isinstance(value, ValueError):
                self.refuse(position, str(value))
                values[position] = None
        return values

    def names_by_row(self) -> list[tuple[str, ...]]:
        """The wanted columns that each row has. Records need not all have the same."""
        return [names for length, names in self._parts for _ in range(length)]

    def refuse(self, position: int, reason: str) -> None:
        self._faults.setdefault(position, reason)

    def skip(self, positions: Iterable[int]) -> None:
        """These rows count neither as good nor as bad."""
        self._faults.update(dict.fromkeys(positions))

    def place(self, position: int) -> Place:
        return Place(position, self._labels[position])

    def bad(self) -> list[Remark]:
        return [Remark(self.place(row), why) for row, why in sorted(self._faults.items()) if why]

    def good(self) -> list[int]:
        return [position for position in range(len(self._labels)) if position not in self._faults]

    def all_good(self) -> list[int]:
        if bad := self.bad():
            raise bad_rows(bad, "nothing was sent")
        return self.good()

    def _add_records(self, headings: Sequence[object], run: Iterator[Mapping[Any, Any]]) -> None:
        names = [_plain(heading) for heading in headings]
        self.headings.update(dict.fromkeys(names))
        wanted = {
            n: heading for n, heading in zip(names, headings, strict=True) if n in self._wanted
        }
        keys = list(wanted.values())
        rows = [tuple(map(record.__getitem__, keys)) for record in run]
        start = len(self._labels)
        cells = dict(zip(wanted, zip(*rows, strict=True), strict=True))
        self._add(range(start, start + len(rows)), cells)

    def _add_frame(self, frame: "DataFrame") -> None:
        found: dict[str, Column] = {}
        for heading, column in frame.items():
            self.headings[name := _plain(heading)] = None
            if name in found:
                raise ValueError(f"the table has two columns named {name}")
            if name in self._wanted:
                found[name] = _cells_of(column)
        for level, heading in enumerate(frame.index.names):
            if (name := _plain(heading)) in self._wanted and name not in found:
                self.headings[name] = None
                found[name] = _cells_of(frame.index.get_level_values(level).to_series())
        self._add(frame.index.tolist(), found)

    def _add(self, labels: Sequence[Hashable], cells: Mapping[str, Iterable[object]]) -> None:
        for name in cells.keys() - self._cells.keys():
            self._cells[name] = [None] * len(self._labels)
        for name, column in self._cells.items():
            column.extend(cells[name] if name in cells else [None] * len(labels))
        self._labels.extend(labels)
        self._parts.append((len(labels), tuple(cells)))
