"""Sends responses in batches, and accounts for every row."""

import logging
import math
import uuid
from collections.abc import Callable
from datetime import tzinfo
from typing import Literal, TypeVar

from grpc import StatusCode

from cogd.columns import Table
from cogd.connection import Connection
from cogd.enums import enum_name
from cogd.errors import CallError, bad_rows
from cogd.fields import add_messages, cut, field_batches
from cogd.reports import Remark, Report
from cogd.responses import Log, read_log
from cogd.v1 import import_pb2
from cogd.v1.course_pb2 import GetCourseRequest
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.import_pb2_grpc import ImportServiceStub
from cogd.v1.response_pb2 import (
    ImportResponsesRequest,
    ImportResponsesResponse,
    RecordResponsesRequest,
    RecordResponsesResponse,
    ResponseResult,
)
from cogd.v1.response_pb2_grpc import ResponseServiceStub

Overlap = Literal["copies", "attempts"]
Request = TypeVar("Request", RecordResponsesRequest, ImportResponsesRequest)
Reply = RecordResponsesResponse | ImportResponsesResponse

log = logging.getLogger("cogd")


def _read(table: Table, zone: tzinfo, skip_bad_rows: bool) -> tuple[Log, Report]:
    rows = read_log(table, zone)
    bad = rows.table.bad()
    if bad and not skip_bad_rows:
        raise bad_rows(bad, "nothing was sent; to send the others, set skip_bad_rows")
    return rows, Report(rejected=bad)


def _fill(request: Request, rows: Log, batch: slice) -> None:
    fields = cut(rows.fields, batch)
    if any(concept_ids := fields.pop("concept_id", [])):
        request.log.concept_ids.extend(concept_ids)
    order_ids = fields.pop("order_id", [])
    if order_ids.count(None) < len(order_ids):
        request.log.order_ids.extend(math.nan if each is None else each for each in order_ids)
    add_messages(request.responses, fields)


def _account(reply: Reply, rows: Log, batch: slice, report: Report) -> None:
    report.watermark = reply.watermark
    accepted, duplicate = ResponseResult.OUTCOME_ACCEPTED, ResponseResult.OUTCOME_DUPLICATE
    for position, result in zip(rows.positions[batch], reply.results, strict=True):
        if (outcome := result.outcome) == accepted:
            report.accepted += 1
        elif outcome == duplicate:
            report.duplicate += 1
        else:
            report.rejected.append(Remark(rows.table.place(position), result.reason))
            continue
        if result.reason:
            report.notes.append(Remark(rows.table.place(position), result.reason))


def _send(
    rows: Log, new_request: Callable[[], Request], send: Callable[[Request], Reply], report: Report
) -> None:
    continuation = b""
    for batch in field_batches(rows.fields):
        request = new_request()
        request.log.continuation = continuation
        _fill(request, rows, batch)
        reply = send(request)
        continuation = reply.continuation
        _account(reply, rows, batch, report)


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
    _send(
        rows,
        lambda: RecordResponsesRequest(course_id=course_id, request_id=str(uuid.uuid4())),
        lambda request: connection.call(method, request),
        report,
    )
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

    is_sent = False
    try:
        _send(
            rows,
            lambda: ImportResponsesRequest(course_id=course_id, import_id=import_id),
            lambda request: connection.call(stream_one, request),
            report,
        )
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
