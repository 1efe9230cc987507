"""Where a program starts."""

from typing import TYPE_CHECKING, Literal

from grpc import StatusCode

from cogd.connection import Connection
from cogd.course import Course
from cogd.enums import enum_name, enum_word
from cogd.errors import CallError, Error
from cogd.results import to_frame_or_records
from cogd.v1 import course_pb2
from cogd.v1.course_pb2_grpc import CourseServiceStub

if TYPE_CHECKING:
    from pandas import DataFrame

AttemptPolicy = Literal["first", "latest", "best", "all"]


class Client(Connection):
    """A connection to cogd, which threads may share. Stubs made on its `channel` send its token."""

    def course(self, course_id: str) -> "Course[DataFrame]":
        """Makes no call. The course gives frames if pandas is installed, and otherwise records."""
        return Course(self, course_id, to_frame_or_records)

    def ensure_course(
        self,
        course_id: str,
        *,
        attempt_policy: AttemptPolicy | None = None,
        source_course_id: str | None = None,
    ) -> "Course[DataFrame]":
        """Creates the course unless it exists. One that exists must have the given policy.

        With a source, a new course starts with that course's settings, catalogue and model.
        """
        policies = course_pb2.AttemptPolicy.DESCRIPTOR
        wanted = attempt_policy and enum_name(policies, "attempt_policy", attempt_policy)
        course = self.course(course_id)
        try:
            # Reading comes first, because a token may be allowed to write but not to create.
            found = course.info()
        except CallError as error:
            if error.code != StatusCode.NOT_FOUND:
                raise
            request = course_pb2.CreateCourseRequest(
                course_id=course_id,
                settings=course_pb2.CourseSettings(attempt_policy=wanted),
                source_course_id=source_course_id,
            )
            self._create(request)
            found = course.info()
        present = enum_word(policies, found.settings.attempt_policy)
        if attempt_policy not in (None, present):
            raise Error(
                f"course {course_id!r} exists with the attempt policy {present}; change that with "
                f"`cogd courses update --attempt-policy {attempt_policy}`, or name no policy"
            )
        return course

    def _create(self, request: course_pb2.CreateCourseRequest) -> None:
        try:
            self.call(CourseServiceStub(self.channel).CreateCourse, request, idempotent=True)
        except CallError as error:
            if error.code != StatusCode.ALREADY_EXISTS:
                raise
