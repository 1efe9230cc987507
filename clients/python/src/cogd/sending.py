"""Sends responses in batches, and accounts for every row."""

import logging
import math
import uuid
from collections.abc import Callable
from datetime import tzinfo
from typing import Literal

from grpc import StatusCode

from cogd.batches import batches
from cogd.connection import Connection
from cogd.enums import enum_name
from cogd.errors import CallError, bad_rows
from cogd.reports import Place, Remark, Report
from cogd.responses import LogRow, read_log
from cogd.rows import Table
from cogd.v1 import import_pb2
from cogd.v1.course_pb2 import GetCourseRequest
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.import_pb2_grpc import ImportServiceStub
from cogd.v1.response_pb2 import (
    ImportResponsesRequest,
    ImportResponsesResponse,
    LogPart,
    RecordResponsesRequest,
    RecordResponsesResponse,
    Response,
    ResponseResult,
)
from cogd.v1.response_pb2_grpc import ResponseServiceStub

Log = list[tuple[Place, LogRow]]
Overlap = Literal["copies", "attempts"]
Reply = RecordResponsesResponse | ImportResponsesResponse

log = logging.getLogger("cogd")


def _read(table: Table, zone: tzinfo, skip_bad_rows: bool) -> tuple[Log, Report]:
    rows = read_log(table, zone)
    if rows.bad and not skip_bad_rows:
        raise bad_rows(rows.bad, "nothing was sent; to send the others, set skip_bad_rows")
    return rows.good, Report(rejected=rows.bad)


def _log_part(batch: list[LogRow], continuation: bytes) -> LogPart:
    part = LogPart(continuation=continuation)
    if any(row.concept_id for row in batch):
        part.concept_ids.extend(row.concept_id for row in batch)
    if any(row.order_id is not None for row in batch):
        part.order_ids.extend(math.nan if row.order_id is None else row.order_id for row in batch)
    return part


def _send(rows: Log, send: Callable[[list[Response], LogPart], Reply], report: Report) -> None:
    continuation = b""
    for places, batch in batches(rows):
        responses = [Response.FromString(row.response) for row in batch]
        reply = send(responses, _log_part(batch, continuation))
        continuation = reply.continuation
        report.watermark = reply.watermark
        for place, result in zip(places, reply.results, strict=True):
            if result.outcome == ResponseResult.OUTCOME_ACCEPTED:
                report.accepted += 1
            elif result.outcome == ResponseResult.OUTCOME_DUPLICATE:
                report.duplicate += 1
            else:
                report.rejected.append(Remark(place, result.reason))
                continue
            if result.reason:
                report.notes.append(Remark(place, result.reason))


def _conclude(report: Report, skip_bad_rows: bool) -> Report:
    for remarks, what in ((report.notes, "have notes"), (report.rejected, "were rejected")):
        remarks.sort(key=lambda remark: remark.place.position)
        if remarks:
            log.warning("%d of the rows %s, such as %s", len(remarks), what, remarks[0])
    if report.rejected and not skip_bad_rows:
        raise bad_rows(report.rejected, "all others are stored", report)
    return report


def record_responses(
    connection: Connection, course_id: str, table: Table, skip_bad_rows: bool
) -> Report:
    rows, report = _read(table, connection.time_zone, skip_bad_rows)
    method = ResponseServiceStub(connection.channel).RecordResponses

    def send(batch: list[Response], part: LogPart) -> Reply:
        request = RecordResponsesRequest(
            course_id=course_id, responses=batch, request_id=str(uuid.uuid4()), log=part
        )
        return connection.call(method, request)

    _send(rows, send, report)
    return _conclude(report, skip_bad_rows)


def import_responses(
    connection: Connection,
    course_id: str,
    table: Table,
    source: str,
    overlap: Overlap | None,
    zone: tzinfo,
    skip_bad_rows: bool,
) -> Report:
    start = import_pb2.CreateImportRequest(
        course_id=course_id,
        source=source,
        overlap=overlap and enum_name(import_pb2.Overlap.DESCRIPTOR, "overlap", overlap),
    )
    rows, report = _read(table, zone, skip_bad_rows)
    imports = ImportServiceStub(connection.channel)
    stream = ResponseServiceStub(connection.channel).ImportResponses
    # At worst, a repeat leaves an import without responses in the list.
    import_id = connection.call(imports.CreateImport, start, idempotent=True).import_id
    report.import_id = import_id

    # With a stream for each batch, a batch is retried like any other call.
    def stream_one(request: ImportResponsesRequest, timeout: float) -> Reply:
        (reply,) = stream(iter([request]), timeout=timeout)
        return reply

    def send(batch: list[Response], part: LogPart) -> Reply:
        request = ImportResponsesRequest(
            course_id=course_id, responses=batch, import_id=import_id, log=part
        )
        return connection.call(stream_one, request)

    is_sent = False
    try:
        _send(rows, send, report)
        is_sent = True
        end = import_pb2.FinishImportRequest(
            course_id=course_id, import_id=import_id, accepted_count=report.accepted
        )
        connection.call(imports.FinishImport, end)
        course = connection.call(
            CourseServiceStub(connection.channel).GetCourse, GetCourseRequest(course_id=course_id)
        )
    except CallError as error:
        if is_sent and error.code == StatusCode.FAILED_PRECONDITION:
            error.add_note('In Python, give overlap="copies" or overlap="attempts".')
        elif overlap == "attempts":
            error.add_note(
                f"Import {import_id} may be partly stored. Undo it before you repeat it."
            )
        else:
            error.add_note(f"Import {import_id} may be partly stored. Importing again is safe.")
        raise
    if course.left_out_notice:
        log.warning("course %r: %s", course_id, course.left_out_notice)
    return _conclude(report, skip_bad_rows)
