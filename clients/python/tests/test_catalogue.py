"""Concepts, labels, prerequisites and exercise records."""

import numpy as np
import pandas as pd
import pytest

import cogd
from cogd.v1.course_pb2 import GetConceptTreeRequest
from cogd.v1.course_pb2_grpc import CourseServiceStub
from cogd.v1.exercise_pb2 import BatchGetExercisesRequest
from cogd.v1.exercise_pb2_grpc import ExerciseServiceStub
from cogd.v1.record_pb2 import EXERCISE_STATUS_RETIRED


def tree_of(client, course):
    request = GetConceptTreeRequest(course_id=course.id, include_embeddings=True)
    return client.call(CourseServiceStub(client.channel).GetConceptTree, request).concepts


def record_of(client, course, exercise_id):
    request = BatchGetExercisesRequest(
        course_id=course.id, exercise_ids=[exercise_id], record_view="RECORD_VIEW_FULL"
    )
    reply = client.call(ExerciseServiceStub(client.channel).BatchGetExercises, request)
    return reply.exercises[0].record


def labels_of(course):
    return course.exercises()[["exercise_id", "concept_id"]].to_numpy().tolist()


def test_parents_that_pandas_made_floats_find_their_concepts(client, course):
    course.update_concepts(pd.DataFrame({"concept_id": [1, 2], "parent_id": [None, 1]}))
    assert [(each.concept_id, each.parent_id) for each in tree_of(client, course)] == [
        ("1", ""),
        ("2", "1"),
    ]


def test_one_log_gives_the_concepts_and_the_labels(course):
    log = pd.DataFrame({"exercise_id": [1, 1, 1, 2, 3], "concept_id": [5, 5, 6, None, 6]})
    course.update_concepts(log)
    course.update_labels(log)
    assert labels_of(course) == [["1", "5"], ["1", "6"], ["3", "6"]]
    course.update_labels([{"exercise_id": 3, "concept_id": [5, 6]}])
    course.update_labels([{"exercise_id": 1, "concept_id": 5, "source": "inferred"}])
    assert labels_of(course) == [["1", "5"], ["1", "6"], ["3", "5"], ["3", "6"]]


def test_errors_name_the_tables_row(course):
    with pytest.raises(cogd.BadRowsError, match="row 1: has the concept_id of row 0, but differs"):
        course.update_concepts([{"concept_id": "a", "name": name} for name in "xy"])
    with pytest.raises(cogd.CallError, match=r"concepts\[1\] is row 2"):
        course.update_concepts([{"concept_id": "a"}] * 2 + [{"concept_id": "b", "parent_id": "?"}])
    with pytest.raises(cogd.CallError, match="INVALID_ARGUMENT"):
        course.update_concepts([])

    course.update_concepts([{"concept_id": "a"}])
    labels = pd.DataFrame({"exercise_id": range(10_002), "concept_id": ["a"] * 10_001 + ["div"]})
    with pytest.raises(cogd.CallError, match=r'"div" is unknown.*updates\[1\] is row 10001'):
        course.update_labels(labels)


def test_a_missing_column_keeps_a_field_and_a_blank_cell_clears_it(client, course):
    course.update_exercises(
        {"exercise_id": name, "text": "1 < 2?", "choices": 4.0, "embedding": "[0.5, -1]"}
        for name in "ab"
    )
    course.update_exercises(
        [{"exercise_id": "a", "status": "Retired"}, {"exercise_id": "b", "text": np.nan}]
    )
    a, b = (record_of(client, course, name) for name in "ab")
    assert (a.text, a.status, a.embedding.values) == ("1 < 2?", EXERCISE_STATUS_RETIRED, [0.5, -1])
    assert (b.text, b.choices) == ("", 4)


def test_an_expected_score_is_stored_and_a_difficulty_is_refused(client, course):
    course.update_exercises([{"exercise_id": "a", "expected_score": 0.9}])
    with pytest.raises(ValueError, match="rename it to expected_score"):
        course.update_exercises([{"exercise_id": "a", "difficulty": 0.2}])
    assert record_of(client, course, "a").difficulty == 0.9


def test_labels_that_changed_since_they_were_read_are_kept(course):
    course.update_concepts([{"concept_id": name} for name in "xyz"])
    course.update_labels([{"exercise_id": "a", "concept_id": "x"}], expected=[])
    seen = course.exercises()
    course.update_labels([{"exercise_id": "a", "concept_id": "y"}], expected=seen)
    with pytest.raises(cogd.CallError, match="ABORTED"):
        course.update_labels([{"exercise_id": "a", "concept_id": "z"}], expected=seen)
    assert labels_of(course) == [["a", "y"]]


def test_more_embeddings_than_fit_one_request_all_arrive(client, course):
    vectors = np.random.default_rng(0).random((260, 4096), dtype=np.float32)
    table = pd.DataFrame({"concept_id": range(260), "exercise_id": range(260)})
    table["embedding"] = list(vectors)
    course.update_concepts(table)
    course.update_exercises(table)
    assert np.array_equal([each.embedding.values for each in tree_of(client, course)], vectors)
    assert np.array_equal(record_of(client, course, "259").embedding.values, vectors[259])


def test_prerequisites_are_listed_and_a_cycle_is_refused(course):
    course.update_concepts(pd.DataFrame({"concept_id": [1, 2]}))
    course.update_prerequisites(pd.DataFrame({"concept_id": [2], "prerequisite_id": [1]}))
    with pytest.raises(cogd.CallError, match="cycle"):
        course.update_prerequisites(pd.DataFrame({"concept_id": [2, 1], "prerequisite_id": [1, 2]}))
    listed = course.prerequisites()[["concept_id", "prerequisite_id", "verdict"]]
    assert listed.to_numpy().tolist() == [["2", "1", "unknown"]]
