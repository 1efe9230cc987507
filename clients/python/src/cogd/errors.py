"""The errors that the package raises. Their defaults let them be pickled, as task queues do."""

from collections.abc import Sequence

import grpc

from cogd.reports import Remark, Report
from cogd.v1.training_pb2 import Job

LISTED_ROWS = 10


class Error(Exception):
    """The base of the errors below."""


class CallError(Error):
    """A call failed. `reason` is a word such as NO_MODEL, or empty if cogd did not answer."""

    def __init__(
        self,
        message: str,
        code: grpc.StatusCode = grpc.StatusCode.UNKNOWN,
        reason: str = "",
        field: str = "",
        request_id: str = "",
    ) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.field = field
        self.request_id = request_id


class BadRowsError(Error, ValueError):
    """Some rows cannot be used. `report` is None if nothing was sent."""

    def __init__(
        self, message: str, rows: Sequence[Remark] = (), report: Report | None = None
    ) -> None:
        super().__init__(message)
        self.rows = rows
        self.report = report


class TrainingError(Error):
    """A job failed or was cancelled, or its model did not pass the quality gate."""

    def __init__(self, message: str, job: Job | None = None) -> None:
        super().__init__(message)
        self.job = job


def bad_rows(rows: Sequence[Remark], outcome: str, report: Report | None = None) -> BadRowsError:
    lines = [f"{len(rows)} of the rows cannot be used; {outcome}", *map(str, rows[:LISTED_ROWS])]
    if len(rows) > LISTED_ROWS:
        lines.append(f"and {len(rows) - LISTED_ROWS} more, which the error's `rows` lists")
    return BadRowsError("\n  ".join(lines), rows, report)
