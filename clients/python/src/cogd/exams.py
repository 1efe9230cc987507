"""The methods of a course that give overall scores, and the evidence for them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from google.protobuf.descriptor import FieldDescriptor

from cogd.cells import Id, Time, optional_id, to_id, to_ids, to_time
from cogd.columns import Column, Table
from cogd.connection import LARGEST_PAGE, Connection
from cogd.fields import add_messages
from cogd.responses import read_answers
from cogd.results import Result, tabulate
from cogd.v1 import check_pb2, exam_pb2, exercise_pb2, response_pb2, score_pb2
from cogd.v1.exam_pb2_grpc import ExamServiceStub
from cogd.v1.exercise_pb2_grpc import ExerciseServiceStub
from cogd.v1.record_pb2 import IrtParameters
from cogd.v1.response_pb2_grpc import ResponseServiceStub

Out = TypeVar("Out")  # A frame, or a list of records.
Reporting = score_pb2.ReportingScale | Mapping[str, Any] | None


@dataclass(frozen=True)
class Precision(Generic[Out]):
    information: Out
    reliability: float | None


@dataclass(frozen=True)
class Exposures(Generic[Out]):
    rows: Out
    test_count: int
    overlap: float


def _add_numbers(result: Result, name: str, cells: Column) -> None:
    result.fields[name] = cast(
        FieldDescriptor, IrtParameters.DESCRIPTOR.fields_by_name["difficulty"]
    )
    result.columns[name] = cells


def _by_letter(parameters: IrtParameters) -> dict[str, float]:
    found = {f"b{step}": value for step, value in enumerate(parameters.steps, 1)}
    if parameters.HasField("difficulty"):
        found |= {"b": parameters.difficulty, "g": parameters.guessing}
    return found and {"a": parameters.discrimination} | found


def _bank_row(entry: exercise_pb2.BankEntry) -> dict[str, float]:
    errors = _by_letter(entry.standard_errors)
    row = _by_letter(entry.parameters) | {f"{name}_error": errors[name] for name in errors}
    return row | {"rmsd": entry.rmsd} if entry.HasField("rmsd") else row


class ExamMethods(Generic[Out]):
    def __init__(
        self, connection: Connection, course_id: str, to_table: Callable[[Result], Out]
    ) -> None:
        self.id = course_id
        self._call = connection.call
        self._pages = connection.pages
        self._to_table = to_table
        self._zone = connection.time_zone
        self._exams = ExamServiceStub(connection.channel)
        self._exercises = ExerciseServiceStub(connection.channel)
        self._responses = ResponseServiceStub(connection.channel)

    def scores(
        self,
        student_ids: Id | Iterable[Id] | None = None,
        *,
        group_id: Id | None = None,
        since: Time | None = None,
        at: Time | None = None,
        model_version: int = 0,
        reporting: Reporting = None,
    ) -> Out:
        """The overall score of the named students, of a group's, or else of all students."""
        request = exam_pb2.ListScoresRequest(
            course_id=self.id,
            group_id=optional_id("group_id", group_id),
            start_time=to_time("since", since, self._zone),
            as_of_time=to_time("at", at, self._zone),
            model_version=model_version,
            reporting=reporting,
        )
        batches: list[list[str]] = [[]]
        if student_ids is not None:
            named = sorted(set(to_ids("student_ids", student_ids)))
            batches = [named[i : i + LARGEST_PAGE] for i in range(0, len(named), LARGEST_PAGE)]
        students: list[exam_pb2.StudentScore] = []
        for batch in batches:
            request.student_ids[:] = batch
            for page in self._pages(self._exams.ListScores, request):
                students += page.students
        result = tabulate(exam_pb2.StudentScore, students, without={"level_probabilities"})
        chances = [{p.level: p.probability for p in s.score.level_probabilities} for s in students]
        for level in chances[0] if chances else ():
            _add_numbers(result, f"probability_{level}", [each.get(level) for each in chances])
        return self._to_table(result)

    def score_answers(
        self, answers: Table, *, model_version: int = 0, reporting: Reporting = None
    ) -> score_pb2.OverallScore:
        """The overall score of answers that are not stored."""
        request = exam_pb2.ScoreAnswersRequest(
            course_id=self.id, model_version=model_version, reporting=reporting
        )
        add_messages(request.answers, read_answers(answers, self._zone))
        return self._call(self._exams.ScoreAnswers, request).score

    def parameters(self, model_version: int = 0) -> Out:
        """The bank with its standard errors and fit, in a table that `update_exercises` takes."""
        request = exercise_pb2.ListExercisesRequest(course_id=self.id, model_version=model_version)
        pages = self._pages(self._exercises.ListExercises, request)
        found = [each for page in pages for each in page.exercises if each.HasField("bank_entry")]
        kept = {"exercise_id", "answer_count", "basis"}
        result = tabulate(
            exercise_pb2.Exercise,
            found,
            without=set(exercise_pb2.Exercise.DESCRIPTOR.fields_by_name) - kept,
        )
        rows = [_bank_row(each.bank_entry) for each in found]
        steps = max((len(each.bank_entry.parameters.steps) for each in found), default=0)
        names = ["a", "b", "g", "a_error", "b_error", "rmsd"]
        names += (f"b{step + 1}{ending}" for step in range(steps) for ending in ("", "_error"))
        for name in names:
            _add_numbers(result, name, [row.get(name) for row in rows])
        return self._to_table(result)

    def precision(self) -> Precision[Out]:
        """The reliability of the overall score, and the information at each ability."""
        request = exam_pb2.GetPrecisionRequest(course_id=self.id)
        reply = self._call(self._exams.GetPrecision, request)
        return Precision(
            self._to_table(tabulate(exam_pb2.InformationPoint, reply.information)),
            reply.reliability if reply.HasField("reliability") else None,
        )

    def check_exercises(self, *, flagged_only: bool = False) -> Out:
        """A row for each exercise, with the signs of a fault in `flags`."""
        request = exercise_pb2.CheckExercisesRequest(course_id=self.id, flagged_only=flagged_only)
        pages = self._pages(self._exercises.CheckExercises, request)
        checks = [check for page in pages for check in page.checks]
        result = tabulate(check_pb2.ExerciseCheck, checks, without={"slope", "drift"})
        for name in ("slope", "drift"):
            cells = [getattr(c, name).value if c.HasField(name) else None for c in checks]
            _add_numbers(result, name, cells)
        return self._to_table(result)

    def options(self, *, flagged_only: bool = False) -> Out:
        """A row for each chosen option of each exercise. Suspect exercises come first."""
        request = exam_pb2.ListOptionsRequest(course_id=self.id, flagged_only=flagged_only)
        pages = self._pages(self._exams.ListOptions, request)
        found = (exercise for page in pages for exercise in page.exercises)
        return self._to_table(tabulate(exam_pb2.ExerciseOptions, found, row_for_each="options"))

    def regrade(self, exercise_id: Id, right_choices: Id | Iterable[Id]) -> int:
        """Scores an exercise's responses again by their choice. Returns how many changed."""
        request = response_pb2.RegradeExerciseRequest(
            course_id=self.id,
            exercise_id=to_id("exercise_id", exercise_id),
            right_choices=to_ids("right_choices", right_choices),
        )
        return self._call(self._responses.RegradeExercise, request).regraded_count

    def bias(self, reference_group_id: Id, focal_group_id: Id) -> Out:
        """How differently each exercise works for equally able students of two groups."""
        request = exam_pb2.MeasureBiasRequest(
            course_id=self.id,
            reference_group_id=to_id("reference_group_id", reference_group_id),
            focal_group_id=to_id("focal_group_id", focal_group_id),
        )
        exercises = self._call(self._exams.MeasureBias, request).exercises
        return self._to_table(tabulate(exam_pb2.ExerciseBias, exercises))

    def exposures(self) -> Exposures[Out]:
        """For how many adaptive tests each exercise was selected, the most used first."""
        request = exam_pb2.ListExposuresRequest(course_id=self.id)
        pages = list(self._pages(self._exams.ListExposures, request))
        rows = tabulate(exam_pb2.Exposure, (each for page in pages for each in page.exposures))
        return Exposures(self._to_table(rows), pages[0].test_count, pages[0].overlap)
