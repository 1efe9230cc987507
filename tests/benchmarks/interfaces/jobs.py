"""What each feature is asked to do, in the terms of each interface."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from course_files import CourseFiles, read

import cogd

# A method, and its request without the course, as Protobuf's JSON.
Call = tuple[str, dict[str, Any]]
Row = dict[Hashable, Any]


@dataclass(frozen=True)
class Job:
    """None stands where an interface lacks the feature."""

    name: str
    command: list[str] | None
    calls: Callable[[], list[Call]] | None = None
    python: Callable[["cogd.Course[pd.DataFrame]"], object] | None = None
    # With these commands, the job gets a new course that they fill, and not the trained one.
    new_course: list[list[str]] | None = None


def _call(method: str, **request: Any) -> Callable[[], list[Call]]:
    return lambda: [(method, request)]


def _rows(path: str) -> list[Row]:
    rows = read(path).to_dict("records")
    return [{name: cell for name, cell in row.items() if not pd.isna(cell)} for row in rows]


def _in_batches(
    method: str, field: str, rows: list[Row], size: int = 10_000, **others: Any
) -> list[Call]:
    return [(method, {field: rows[at : at + size], **others}) for at in range(0, len(rows), size)]


def _response_calls(files: CourseFiles) -> list[Call]:
    known = ("student_id", "exercise_id", "score", "max_score", "occurred_at")
    rows: list[Row] = [{k: row[k] for k in row if k in known} for row in _rows(files.responses)]
    return _in_batches("RecordResponses", "responses", rows)


def _label_calls(files: CourseFiles) -> list[Call]:
    labels = read(files.labels).groupby("exercise_id").concept_id.agg(list)
    rows: list[Row] = [{"exercise_id": e, "labels": {"concept_ids": c}} for e, c in labels.items()]
    return _in_batches("UpdateLabels", "updates", rows)


def _record_calls(files: CourseFiles) -> list[Call]:
    rows: list[Row] = []
    for row in _rows(files.records):
        embedding = {"values": list(map(float, row["embedding"].split()))}
        record = {"text": row["text"], "embedding": embedding}
        rows.append({"exercise_id": row["exercise_id"], "record": record})
    return _in_batches("UpdateExercises", "updates", rows, 1000, update_mask="text,embedding")


def _reads_of_a_course(files: CourseFiles) -> Iterator[Job]:
    yield Job("proficiency", ["proficiency"], _call("ListProficiency"), lambda c: c.proficiency())
    yield Job("proficiency as xlsx", ["proficiency", "--format", "xlsx"])
    yield Job("proficiency as JSON", ["proficiency", "--format", "json"])
    yield Job(
        "predict",
        ["predict", "--pairs", files.pairs],
        lambda: _in_batches("PredictScores", "pairs", _rows(files.pairs)),
        lambda c: c.predict(read(files.pairs)),
    )
    yield Job("responses", ["responses", "list"], _call("ListResponses"), lambda c: c.responses())
    yield Job(
        "changes", ["responses", "changes"], _call("ListResponseChanges"), lambda c: c.changes()
    )
    yield Job("snapshots", ["snapshots"], _call("ListProficiencySnapshots"))
    yield Job("exercises", ["exercises"], _call("ListExercises"), lambda c: c.exercises())
    yield Job(
        "records",
        ["exercises", "--records"],
        _call("ListExercises", record_view="RECORD_VIEW_BASIC"),
    )
    yield Job("check exercises", ["exercises", "check"], _call("CheckExercises"))
    yield Job("suggest labels", ["labels", "suggest"], _call("SuggestExercisesToLabel"))
    yield Job("suspect labels", ["labels", "suspects"], _call("ListSuspectLabels"))
    yield Job("coverage", ["labels", "coverage"], _call("GetCoverage"))
    yield Job(
        "prerequisites", ["prerequisites"], _call("ListPrerequisites"), lambda c: c.prerequisites()
    )
    yield Job("reviews", ["reviews"], _call("ListDueReviews"), lambda c: c.due_reviews())
    yield Job("events", ["events"], _call("ListEvents", max_events=1000), lambda c: c.events())
    yield Job("accuracy", ["models", "accuracy"], _call("ListModels"), lambda c: c.live_accuracy())
    yield Job("jobs", ["jobs", "list"], _call("ListJobs"))
    yield Job("imports", ["imports", "list"], _call("ListImports"))
    yield Job("course report", ["report", "--out", files.path("report.html")])


def _reads_of_students(files: CourseFiles) -> Iterator[Job]:
    student, concept = files.student_ids[0], files.concept_id
    answers = files.answers.to_dict("records")
    yield Job(
        "named students",
        ["proficiency", *(f"--student={each}" for each in files.class_ids)],
        _call("BatchGetProficiency", student_ids=files.class_ids),
        lambda c: c.proficiency(files.class_ids),
    )
    yield Job("diagnose", None, _call("Diagnose", answers=answers), lambda c: c.diagnose(answers))
    yield Job(
        "next exercise",
        ["next", "--student", student],
        _call("SelectNextExercises", student_id=student),
        lambda c: c.next_exercises(student),
    )
    yield Job(
        "history",
        ["history", "--student", student],
        _call("GetProficiencyHistory", student_id=student),
        lambda c: c.history(student),
    )
    yield Job(
        "explain",
        ["explain", "--student", student, "--concept", concept],
        _call("ExplainProficiency", student_id=student, concept_id=concept),
        lambda c: c.explain(student, concept),
    )
    yield Job(
        "mastered",
        ["mastered", "--student", student],
        _call("GetMasteredConcepts", student_id=student),
        lambda c: c.mastered(student),
    )
    yield Job(
        "group summary",
        ["groups", "summary", "--group", "class"],
        _call("GetGroupSummary", group_id="class"),
        lambda c: c.group_summary("class"),
    )
    yield Job("student report", ["report", "--student", student, "--out", files.path("one.html")])
    yield Job("group report", ["report", "--group", "class", "--out", files.path("class.html")])


def _small_writes(files: CourseFiles, turn: int) -> Iterator[Job]:
    exercise, student = files.exercise_ids[turn % len(files.exercise_ids)], files.student_ids[-turn]
    record = {"exercise_id": exercise, "url": f"https://example.org/{turn}"}
    record_file = files.write("one-record", pd.DataFrame([record]))
    update = {"exercise_id": exercise, "record": {"url": record["url"]}}
    yield Job(
        "import one record",
        ["import", "--exercises", record_file],
        _call("UpdateExercises", updates=[update], update_mask="url"),
        lambda c: c.update_exercises(read(record_file)),
    )
    answer = {"student_id": student, "exercise_id": exercise, "score": 1, "event_id": f"t{turn}"}
    answer_file = files.write("one-response", pd.DataFrame([answer]))
    yield Job(
        "record one response",
        ["import", "--responses", answer_file],
        _call("RecordResponses", responses=[answer]),
        lambda c: c.record_responses(read(answer_file)),
    )
    group = f"class-{turn}"
    yield Job(
        "make a group",
        ["groups", "update", "--group", group, *(f"--add={each}" for each in files.class_ids)],
        _call("UpdateGroup", group_id=group, added_student_ids=files.class_ids),
        lambda c: c.update_group(group, files.class_ids),
    )
    yield Job(
        "void a student",
        ["responses", "void", "--student", student],
        _call("VoidResponses", student_id=student),
    )
    yield Job(
        "erase a student",
        ["erase", "--student", student],
        _call("EraseStudent", student_id=student),
        lambda c: c.erase_student(student),
    )


def _imports(files: CourseFiles) -> Iterator[Job]:
    concepts = ["import", "--concepts", files.concepts]
    responses = ["import", "--responses", files.responses]
    yield Job(
        "import concepts",
        concepts,
        lambda: [("UpdateConceptTree", {"concepts": _rows(files.concepts)})],
        lambda c: c.update_concepts(read(files.concepts)),
        new_course=[],
    )
    yield Job(
        "import prerequisites",
        ["import", "--prerequisites", files.prerequisites],
        lambda: [("UpdatePrerequisites", {"prerequisites": _rows(files.prerequisites)})],
        lambda c: c.update_prerequisites(read(files.prerequisites)),
        new_course=[concepts],
    )
    yield Job(
        "import labels",
        ["import", "--labels", files.labels],
        lambda: _label_calls(files),
        lambda c: c.update_labels(read(files.labels)),
        new_course=[concepts],
    )
    yield Job(
        "import records",
        ["import", "--exercises", files.records],
        lambda: _record_calls(files),
        lambda c: c.update_exercises(read(files.records)),
        new_course=[],
    )
    yield Job(
        "import responses",
        responses,
        lambda: _response_calls(files),
        lambda c: c.import_responses(read(files.responses)),
        new_course=[],
    )
    yield Job(
        "undo an import",
        ["imports", "undo", "--import-id", "1"],
        _call("UndoImport", import_id=1),
        lambda c: c.undo_import(1),
        new_course=[responses],
    )


def filling(files: CourseFiles) -> list[list[str]]:
    """The commands that make the trained course."""
    catalogue = ["--concepts", files.concepts, "--labels", files.labels]
    return [
        ["import", "--responses", files.responses, *catalogue],
        ["import", "--prerequisites", files.prerequisites],
        ["groups", "import", "--groups", files.group],
        ["train", "--wait"],
        ["import", "--exercises", files.records],  # Training on these would take long.
    ]


def jobs(files: CourseFiles, turn: int) -> list[Job]:
    """Each `turn` from 1 changes other things, so that no write finds its work already done."""
    return [
        *_reads_of_a_course(files),
        *_reads_of_students(files),
        Job(
            "import responses again",
            ["import", "--responses", files.responses],
            None,
            lambda c: c.import_responses(read(files.responses)),
        ),
        *_small_writes(files, turn),
        *_imports(files),
        # Other benchmarks time the training itself. This one has few answers, and times the wait.
        Job(
            "train",
            ["train", "--wait"],
            None,
            lambda c: c.train(),
            new_course=[["import", "--responses", files.few_responses, "--labels", files.labels]],
        ),
    ]
