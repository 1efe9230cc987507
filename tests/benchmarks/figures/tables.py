"""Tables, and how their numbers are written."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]  # One row of a program's output, by column.


class Table(NamedTuple):
    name: str  # As in the comment above it in the page.
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return "".join(f"| {' | '.join(line)} |\n".replace("|  ", "| ") for line in lines)


def fraction(value: float | None, decimals: int = 3) -> str:
    """Without a leading zero, as in .783."""
    if value is None:
        return ""
    return "0" if round(value, decimals) == 0 else f"{value:.{decimals}f}".replace("0.", ".", 1)


def fractions(row: Row, *columns: str) -> list[str]:
    return [fraction(row[column]) for column in columns]


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def amount(value: float) -> str:
    """To two significant digits, or to a whole number."""
    return f"{value:,.0f}" if value >= 10 else f"{value:.{1 if value >= 1 else 2}f}"
