"""Sends responses in batches, and accounts for every row."""

import logging
from collections.abc import Callable

from cogd.batches import batches
from cogd.connection import Connection
from cogd.errors import CallError, bad_rows
from cogd.reports import Remark, Report
from cogd.responses import Responses, read_responses
from cogd.rows import Table
from cogd.v1.course_pb2 import GetCourseRequest
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.import_pb2 import CreateImportRequest, FinishImportRequest
from cogd.v1.import_pb2_grpc import ImportServiceStub
from cogd.v1.response_pb2 import (
    ImportResponsesRequest,
    ImportResponsesResponse,
    RecordResponsesRequest,
    RecordResponsesResponse,
    Response,
    ResponseResult,
)
from cogd.v1.response_pb2_grpc import ResponseServiceStub

Reply = RecordResponsesResponse | ImportResponsesResponse

log = logging.getLogger("cogd")


def _read(table: Table, is_import: bool, skip_bad_rows: bool) -> tuple[Responses, Report]:
    report = Report()
    responses = read_responses(table, is_import, report)
    if report.rejected and not skip_bad_rows:
        raise bad_rows(report.rejected, "nothing was sent; to send the others, set skip_bad_rows")
    return responses, report


def _send(responses: Responses, send: Callable[[list[Response]], Reply], report: Report) -> None:
    for places, batch in batches(responses):
        reply = send(batch)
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
    responses, report = _read(table, False, skip_bad_rows)
    method = ResponseServiceStub(connection.channel).RecordResponses

    def send(batch: list[Response]) -> Reply:
        return connection.call(method, RecordResponsesRequest(course_id=course_id, responses=batch))

    _send(responses, send, report)
    return _conclude(report, skip_bad_rows)


def import_responses(
    connection: Connection, course_id: str, table: Table, source: str, skip_bad_rows: bool
) -> Report:
    responses, report = _read(table, True, skip_bad_rows)
    imports = ImportServiceStub(connection.channel)
    stream = ResponseServiceStub(connection.channel).ImportResponses
    # At worst, a repeat leaves an import without responses in the list.
    start = CreateImportRequest(course_id=course_id, source=source)
    import_id = connection.call(imports.CreateImport, start, idempotent=True).import_id
    report.import_id = import_id

    # With a stream for each batch, a batch is retried like any other call.
    def stream_one(request: ImportResponsesRequest, timeout: float) -> Reply:
        (reply,) = stream(iter([request]), timeout=timeout)
        return reply

    def send(batch: list[Response]) -> Reply:
        request = ImportResponsesRequest(course_id=course_id, responses=batch, import_id=import_id)
        return connection.call(stream_one, request)

    try:
        _send(responses, send, report)
        end = FinishImportRequest(
            course_id=course_id, import_id=import_id, accepted_count=report.accepted
        )
        connection.call(imports.FinishImport, end)
        course = connection.call(
            CourseServiceStub(connection.channel).GetCourse, GetCourseRequest(course_id=course_id)
        )
    except CallError as error:
        error.add_note(f"Import {import_id} may be partly stored. Importing again is safe.")
        raise
    if course.left_out_notice:
        log.warning("course %r: %s", course_id, course.left_out_notice)
    return _conclude(report, skip_bad_rows)
