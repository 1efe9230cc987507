"""What became of a table's rows."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple


class Place(NamedTuple):
    """Where a row is: its position from 0, as for `iloc`, and its label in a frame's index."""

    position: int
    label: Hashable

    def __str__(self) -> str:
        is_plain = isinstance(self.label, int) and self.label == self.position
        return f"row {self.position}" + ("" if is_plain else f" (index {self.label!r})")


class Remark(NamedTuple):
    place: Place
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass
class Report:
    """Each row of responses is accepted, a duplicate or rejected."""

    accepted: int = 0
    # Stored before, by an earlier row or call, or by a try of this call whose reply was lost.
    duplicate: int = 0
    # Not stored, because they are invalid or their event id belongs to another response.
    rejected: list[Remark] = field(default_factory=list)
    # About rows that were not rejected, such as that one repeats an earlier row.
    notes: list[Remark] = field(default_factory=list)
    watermark: int = 0
    import_id: int = 0  # For `undo_import`. Imports are numbered from 1.
