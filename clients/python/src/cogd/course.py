"""One course: what is sent to it, its training, and what it says about students."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from itertools import chain
from typing import Any, Generic, Literal

from cogd import catalogue, sending
from cogd.batches import message_batches, naming_rows
from cogd.cells import Id, Time, optional_id, to_id, to_ids, to_time, to_zone
from cogd.columns import Table, is_frame
from cogd.connection import LARGEST_PAGE, Connection, log
from cogd.enums import enum_name, enum_word
from cogd.errors import CallError, TrainingError
from cogd.exams import ExamMethods, Out
from cogd.fields import Fields, add_messages, cut, field_batches, pick
from cogd.reports import Report
from cogd.responses import read_answers, read_pairs
from cogd.results import Record, Result, tabulate, to_records
from cogd.retries import pauses
from cogd.v1 import (
    course_pb2,
    diagnosis_pb2,
    exercise_pb2,
    feed_pb2,
    group_pb2,
    import_pb2,
    response_pb2,
    selection_pb2,
    training_pb2,
)
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.diagnosis_pb2_grpc import DiagnosisServiceStub
from cogd.v1.feed_pb2_grpc import FeedServiceStub
from cogd.v1.group_pb2_grpc import GroupServiceStub
from cogd.v1.import_pb2_grpc import ImportServiceStub
from cogd.v1.prerequisite_pb2 import PrerequisiteCheck
from cogd.v1.training_pb2_grpc import TrainingServiceStub

# The server's limits on one request.
MAX_STUDENTS = 1000
MAX_STUDENT_CONCEPTS = 100_000
MAX_CONCEPTS = 4000

Goal = Literal["measure", "score", "practise", "review", "learn"]


@dataclass(frozen=True)
class Changes(Generic[Out]):
    rows: Out
    watermark: int  # Where to go on from, the next time.


@dataclass(frozen=True)
class Events(Generic[Out]):
    rows: Out
    cursor: str  # Where to go on from, the next time.
    catching_up: bool  # Whether more may follow at once.


@dataclass(frozen=True)
class GroupSummary(Generic[Out]):
    concepts: Out
    students: Out
    small_groups: Out
    lagging_concept_ids: list[str]


class Course(ExamMethods[Out]):
    """Comes from `Client.course`. docs/python.md lists the columns of its tables."""

    def __init__(
        self, connection: Connection, course_id: str, to_table: Callable[[Result], Out]
    ) -> None:
        super().__init__(connection, course_id, to_table)
        self._connection = connection
        self._courses = CourseServiceStub(connection.channel)
        self._diagnosis = DiagnosisServiceStub(connection.channel)
        self._feed = FeedServiceStub(connection.channel)
        self._groups = GroupServiceStub(connection.channel)
        self._imports = ImportServiceStub(connection.channel)
        self._training = TrainingServiceStub(connection.channel)

    def with_records(self) -> "Course[list[Record]]":
        """The same course, giving lists of dicts even if pandas is installed."""
        return Course(self._connection, self.id, to_records)

    def info(self) -> course_pb2.Course:
        request = course_pb2.GetCourseRequest(course_id=self.id)
        return self._call(self._courses.GetCourse, request).course

    def update_settings(self, **settings: Any) -> course_pb2.Course:
        """Changes the named fields of `CourseSettings`, as in `retention={"models": 10}`."""
        if isinstance(policy := settings.get("attempt_policy"), str):
            policies = course_pb2.AttemptPolicy.DESCRIPTOR
            settings["attempt_policy"] = enum_name(policies, "attempt_policy", policy)
        request = course_pb2.UpdateCourseRequest(course_id=self.id, settings=settings)
        return self._call(self._courses.UpdateCourse, request).course

    def update_concepts(self, table: Table) -> None:
        """Replaces the whole tree."""
        rows = catalogue.read_concepts(table)
        bare = {
            place.position: course_pb2.Concept(
                concept_id=row.concept_id, parent_id=row.parent_id, name=row.name
            )
            for place, row in rows
        }
        # Each call has the whole tree, and the descriptions and embeddings of one batch.
        for places, batch in list(message_batches(rows)) or [([], [])]:
            tree = bare | {place.position: row for place, row in zip(places, batch, strict=True)}
            request = course_pb2.UpdateConceptTreeRequest(course_id=self.id, concepts=tree.values())
            with naming_rows([place for place, _ in rows]):
                self._call(self._courses.UpdateConceptTree, request)

    def update_prerequisites(self, table: Table) -> None:
        """Replaces all prerequisites."""
        rows = catalogue.read_prerequisites(table)
        request = course_pb2.UpdatePrerequisitesRequest(
            course_id=self.id, prerequisites=[row for _, row in rows]
        )
        with naming_rows([place for place, _ in rows]):
            self._call(self._courses.UpdatePrerequisites, request)

    def update_labels(self, table: Table, *, expected: "Table | None" = None) -> None:
        """Replaces the labels of the exercises for which the table names a concept.

        `expected` is a table of the labels as they were read. The call fails if they have changed.
        """
        updates = catalogue.read_labels(table)
        if expected is not None:
            catalogue.expect_labels(updates, expected)
        for places, batch in message_batches(updates):
            request = exercise_pb2.UpdateLabelsRequest(course_id=self.id, updates=batch)
            with naming_rows(places):
                self._call(self._exercises.UpdateLabels, request)

    def update_exercises(self, table: Table) -> None:
        """Changes the fields that the table has columns for. A blank cell clears its field."""
        for fields, rows in catalogue.read_exercises(table).items():
            for places, batch in message_batches(rows):
                request = exercise_pb2.UpdateExercisesRequest(
                    course_id=self.id, updates=batch, update_mask={"paths": fields}
                )
                with naming_rows(places):
                    self._call(self._exercises.UpdateExercises, request)

    def update_group(
        self, group_id: Id, student_ids: Iterable[Id], *, name: str | None = None
    ) -> None:
        """Creates a group, or replaces its students."""
        request = group_pb2.UpdateGroupRequest(
            course_id=self.id,
            group_id=to_id("group_id", group_id),
            name=name,
            students={"student_ids": list(dict.fromkeys(to_ids("student_ids", student_ids)))},
        )
        self._call(self._groups.UpdateGroup, request)

    def import_responses(
        self,
        table: Table,
        *,
        source: str = "Python",
        overlap: sending.Overlap | None = None,
        time_zone: str | tzinfo | None = None,
        skip_bad_rows: bool = False,
    ) -> Report:
        """Stores a log. Importing it again, or a longer version of it, adds only what is new.

        `overlap` says what rows are that equal those of an earlier import, if no event id or time
        of day tells. `time_zone` overrules the client's.
        """
        zone = to_zone(time_zone or self._zone)
        return sending.import_responses(
            self._connection, self.id, table, source, overlap, zone, skip_bad_rows
        )

    def record_responses(self, table: Table, *, skip_bad_rows: bool = False) -> Report:
        """Stores answers as they happen. One without a time happened when it arrives."""
        return sending.record_responses(self._connection, self.id, table, skip_bad_rows)

    def undo_import(self, import_id: int) -> None:
        request = import_pb2.UndoImportRequest(course_id=self.id, import_id=import_id)
        self._call(self._imports.UndoImport, request)

    def erase_student(self, student_id: Id) -> None:
        request = response_pb2.EraseStudentRequest(
            course_id=self.id, student_id=to_id("student_id", student_id)
        )
        self._call(self._responses.EraseStudent, request)

    def train(
        self, *, warm: bool = False, new_scale: bool = False, timeout: float = math.inf
    ) -> training_pb2.Job:
        """Trains a model and waits for it. After a TimeoutError, the job goes on."""
        job = self.start_training(warm=warm, new_scale=new_scale)
        return self.wait_for(job.job_id, timeout=timeout)

    def start_training(self, *, warm: bool = False, new_scale: bool = False) -> training_pb2.Job:
        """A new scale may change every student's proficiency and mastery, and needs an admin."""
        request = training_pb2.StartTrainingRequest(
            course_id=self.id, warm=warm, new_scale=new_scale
        )
        # At worst, a repeat trains the course twice.
        return self._call(self._training.StartTraining, request, idempotent=True).job

    def wait_for(self, job_id: int, *, timeout: float = math.inf) -> training_pb2.Job:
        """Returns the job once it has succeeded, and raises TrainingError if it ends otherwise."""
        request = training_pb2.GetJobRequest(course_id=self.id, job_id=job_id)
        deadline = time.monotonic() + timeout
        waits = pauses(longest=1)
        while True:
            job = self._call(self._training.GetJob, request).job
            if job.state == job.STATE_SUCCEEDED:
                return job
            state = enum_word(job.State.DESCRIPTOR, job.state)
            if job.HasField("end_time"):
                cause = job.error and f": {job.error}"
                raise TrainingError(f"job {job_id} ended as {state}{cause}", job)
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"job {job_id} is still {state} after {timeout:g} seconds")
            time.sleep(min(next(waits), left))

    def model(self, model_version: int = 0) -> training_pb2.Model:
        """By default the active one. It has its `movement` of the students, and its `notices`."""
        request = training_pb2.GetModelRequest(course_id=self.id, model_version=model_version)
        return self._call(self._training.GetModel, request).model

    def live_accuracy(self) -> Out:
        """A row for each model that has forecast answers, newest first. Version 0 is untrained."""
        request = training_pb2.ListModelsRequest(course_id=self.id, show_rejected=True)
        pages = list(self._pages(self._training.ListModels, request))
        found = {model.model_version: model.live_accuracy for p in pages for model in p.models}
        found[0] = pages[0].untrained_live_accuracy
        found = {version: each for version, each in found.items() if each.answer_count}
        result = tabulate(training_pb2.LiveAccuracy, found.values())
        version_field = tabulate(training_pb2.Model, []).fields["model_version"]
        fields = {"model_version": version_field, **result.fields}
        return self._to_table(Result(fields, {"model_version": list(found), **result.columns}))

    def proficiency(
        self,
        student_ids: Id | Iterable[Id] | None = None,
        *,
        group_id: Id | None = None,
        at: Time | None = None,
        model_version: int = 0,
    ) -> Out:
        """A row for each concept of the named students, of a group's, or else of all students."""
        if student_ids is None:
            if model_version:
                raise ValueError("model_version needs student_ids")
            request = diagnosis_pb2.ListProficiencyRequest(
                course_id=self.id,
                group_id=optional_id("group_id", group_id),
                as_of_time=to_time("at", at, self._zone),
            )
            pages = self._pages(self._diagnosis.ListProficiency, request)
            return self._by_concept(student for page in pages for student in page.students)
        if group_id is not None:
            raise ValueError("give student_ids or group_id, but not both")
        named = to_ids("student_ids", student_ids)
        return self._by_concept(self._named_students(named, at, model_version))

    def diagnose(
        self,
        answers: Table,
        *,
        student_id: Id | None = None,
        at: Time | None = None,
        model_version: int = 0,
    ) -> Out:
        """Like `proficiency`, from answers that are not stored and the student's stored ones."""
        request = diagnosis_pb2.DiagnoseRequest(
            course_id=self.id,
            student_id=optional_id("student_id", student_id),
            model_version=model_version,
            as_of_time=to_time("at", at, self._zone),
        )
        add_messages(request.answers, read_answers(answers, self._zone))
        return self._by_concept([self._call(self._diagnosis.Diagnose, request).student])

    def history(self, student_id: Id, concept_ids: Id | Iterable[Id] = ()) -> Out:
        """A row for each concept, at points along the student's responses."""
        request = diagnosis_pb2.GetProficiencyHistoryRequest(
            course_id=self.id,
            student_id=to_id("student_id", student_id),
            concept_ids=to_ids("concept_ids", concept_ids),
        )
        points = self._call(self._diagnosis.GetProficiencyHistory, request).points
        return self._to_table(tabulate(diagnosis_pb2.HistoryPoint, points, row_for_each="concepts"))

    def mastered(self, student_id: Id, *, at: Time | None = None) -> Out:
        """The concepts that the student has once mastered, and when each fades."""
        request = diagnosis_pb2.GetMasteredConceptsRequest(
            course_id=self.id,
            student_id=to_id("student_id", student_id),
            as_of_time=to_time("at", at, self._zone),
        )
        concepts = self._call(self._diagnosis.GetMasteredConcepts, request).concepts
        return self._to_table(tabulate(diagnosis_pb2.MasteredConcept, concepts))

    def due_reviews(
        self, student_id: Id | None = None, *, group_id: Id | None = None, at: Time | None = None
    ) -> Out:
        """The reviews that are due by `at` or by now, of a student, a group or else the course."""
        request = feed_pb2.ListDueReviewsRequest(
            course_id=self.id,
            student_id=optional_id("student_id", student_id),
            group_id=optional_id("group_id", group_id),
            due_time=to_time("at", at, self._zone),
        )
        pages = list(self._pages(self._feed.ListDueReviews, request))
        if any(page.catching_up for page in pages):
            log.warning("masteries are still being recorded, so the reviews may be out of date")
        found = (review for page in pages for review in page.reviews)
        return self._to_table(tabulate(feed_pb2.Review, found))

    def events(
        self, cursor: str = "", *, kinds: str | Iterable[str] = (), wait: float = 0
    ) -> Events[Out]:
        """Up to 1,000 events after `cursor`. If there is none yet, it waits `wait` seconds."""
        words = [kinds] if isinstance(kinds, str) else dict.fromkeys(kinds)
        request = feed_pb2.ListEventsRequest(
            course_id=self.id,
            cursor=cursor,
            max_events=LARGEST_PAGE,
            kinds=[enum_name(feed_pb2.Event.Kind.DESCRIPTOR, "kind", word) for word in words],
        )
        deadline = time.monotonic() + wait
        # The server cuts a long wait short, so it takes several calls.
        while True:
            left = max(0, deadline - time.monotonic())
            request.wait.FromTimedelta(timedelta(seconds=min(left, self._connection.timeout / 2)))
            reply = self._call(self._feed.ListEvents, request)
            if reply.events or time.monotonic() >= deadline:
                rows = self._to_table(tabulate(feed_pb2.Event, reply.events))
                return Events(rows, reply.next_cursor, reply.catching_up)
            request.cursor = reply.next_cursor

    def explain(
        self, student_id: Id, concept_id: Id, *, count: int = 5, at: Time | None = None
    ) -> Out:
        """The answers behind a proficiency, with their effects. Those on the concept come first."""
        request = diagnosis_pb2.ExplainProficiencyRequest(
            course_id=self.id,
            student_id=to_id("student_id", student_id),
            concept_id=to_id("concept_id", concept_id),
            count=count,
            as_of_time=to_time("at", at, self._zone),
        )
        answers = self._call(self._diagnosis.ExplainProficiency, request).answers
        return self._to_table(tabulate(diagnosis_pb2.AnswerEffect, answers))

    def predict(self, pairs: Table, *, model_version: int = 0) -> Out:
        """A row for each pair of a student and an exercise. A frame's index is kept."""
        positions, fields = read_pairs(pairs, self._zone)
        batches = (self._predictions(cut(fields, b), model_version) for b in field_batches(fields))
        result = tabulate(diagnosis_pb2.Prediction, chain.from_iterable(batches))
        in_order = sorted(range(len(positions)), key=positions.__getitem__)
        result.columns = pick(result.columns, in_order)
        result.index = pairs.index if is_frame(pairs) else None
        return self._to_table(result)

    def next_exercises(
        self,
        student_id: Id | None = None,
        *,
        answers: Table = (),
        goal: Goal | None = None,
        concept_ids: Id | Iterable[Id] = (),
        count: int = 1,
        success_rate: float | None = None,
        cut_score: float | None = None,
        constraints: selection_pb2.SelectionConstraints | Mapping[str, Any] | None = None,
        stopping: selection_pb2.StoppingRule | Mapping[str, Any] | None = None,
        model_version: int = 0,
        at: Time | None = None,
    ) -> diagnosis_pb2.SelectNextExercisesResponse:
        """What to ask next and why, or else a reason to stop."""
        request = diagnosis_pb2.SelectNextExercisesRequest(
            course_id=self.id,
            student_id=optional_id("student_id", student_id),
            cut_score=cut_score,
            goal=goal and enum_name(selection_pb2.Goal.DESCRIPTOR, "goal", goal),
            concept_ids=to_ids("concept_ids", concept_ids),
            count=count,
            success_rate=success_rate,
            constraints=constraints,
            stopping=stopping,
            model_version=model_version,
            as_of_time=to_time("at", at, self._zone),
        )
        add_messages(request.answers, read_answers(answers, self._zone))
        return self._call(self._diagnosis.SelectNextExercises, request)

    def group_summary(
        self, group_id: Id, *, since: Time | None = None, at: Time | None = None
    ) -> GroupSummary[Out]:
        """Where a group lags its course, how it has changed, and who needs help with what."""
        request = group_pb2.GetGroupSummaryRequest(
            course_id=self.id,
            group_id=to_id("group_id", group_id),
            start_time=to_time("since", since, self._zone),
            as_of_time=to_time("at", at, self._zone),
        )
        reply = self._call(self._groups.GetGroupSummary, request)
        return GroupSummary(
            self._to_table(tabulate(group_pb2.GroupConcept, reply.concepts)),
            self._to_table(tabulate(group_pb2.GroupStudent, reply.students)),
            self._to_table(tabulate(group_pb2.SmallGroup, reply.small_groups)),
            list(reply.lagging_concept_ids),
        )

    def exercises(self) -> Out:
        """A row for each given or likely concept of each exercise."""
        request = exercise_pb2.ListExercisesRequest(course_id=self.id)
        pages = self._pages(self._exercises.ListExercises, request)
        found = (exercise for page in pages for exercise in page.exercises)
        return self._to_table(
            tabulate(
                exercise_pb2.Exercise,
                found,
                row_for_each="concepts",
                without={"record", "bank_entry"},
            )
        )

    def prerequisites(self) -> Out:
        """The prerequisites, with what the answers say about each."""
        request = course_pb2.ListPrerequisitesRequest(course_id=self.id)
        pages = self._pages(self._courses.ListPrerequisites, request)
        found = (check for page in pages for check in page.checks)
        return self._to_table(tabulate(PrerequisiteCheck, found))

    def responses(self, student_id: Id | None = None) -> Out:
        """The stored responses, in a table that `import_responses` takes."""
        request = response_pb2.ListResponsesRequest(
            course_id=self.id, student_id=optional_id("student_id", student_id)
        )
        pages = self._pages(self._responses.ListResponses, request)
        found = chain.from_iterable(page.responses for page in pages)
        return self._to_table(tabulate(response_pb2.StoredResponse, found))

    def changes(self, since_watermark: int = 0) -> Changes[Out]:
        """The responses that were recorded, regraded, voided or erased, for keeping a copy."""
        request = response_pb2.ListResponseChangesRequest(
            course_id=self.id, since_watermark=since_watermark
        )
        watermarks = []

        def found() -> Iterator[Iterable[response_pb2.ResponseChange]]:
            for page in self._pages(self._responses.ListResponseChanges, request):
                watermarks.append(page.watermark)
                yield page.changes

        result = tabulate(response_pb2.ResponseChange, chain.from_iterable(found()))
        return Changes(self._to_table(result), watermarks[-1])

    def _by_concept(self, students: Iterable[diagnosis_pb2.StudentProficiency]) -> Out:
        kind = diagnosis_pb2.StudentProficiency
        return self._to_table(tabulate(kind, students, row_for_each="concepts"))

    def _named_students(
        self, student_ids: list[str], at: Time | None, model_version: int
    ) -> Iterator[diagnosis_pb2.StudentProficiency]:
        concept_count = MAX_CONCEPTS  # Until the first reply tells.
        while student_ids:
            count = min(MAX_STUDENTS, MAX_STUDENT_CONCEPTS // concept_count)
            batch, student_ids = student_ids[:count], student_ids[count:]
            request = diagnosis_pb2.BatchGetProficiencyRequest(
                course_id=self.id,
                student_ids=batch,
                as_of_time=to_time("at", at, self._zone),
                model_version=model_version,
            )
            students = self._call(self._diagnosis.BatchGetProficiency, request).students
            concept_count = len(students[0].concepts)
            yield from students

    def _predictions(self, pairs: Fields, model_version: int) -> Iterable[diagnosis_pb2.Prediction]:
        request = diagnosis_pb2.PredictScoresRequest(course_id=self.id, model_version=model_version)
        add_messages(request.pairs, pairs)
        try:
            return self._call(self._diagnosis.PredictScores, request).predictions
        except CallError as error:
            # The limit on pairs with times depends on histories that only the server knows.
            if error.field != "pairs" or len(request.pairs) == 1:
                raise
        half = len(request.pairs) // 2
        first = self._predictions(cut(pairs, slice(half)), model_version)
        return chain(first, self._predictions(cut(pairs, slice(half, None)), model_version))
