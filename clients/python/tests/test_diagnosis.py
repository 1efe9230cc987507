"""What a trained course says, beside what the command line says."""

import io

import numpy as np
import pandas as pd
import pytest

import cogd
from cogd.v1.selection_pb2 import SelectedExercise

STUDENT = "student-0001"


def assert_agrees(frame, printed):
    expected = pd.read_csv(io.StringIO(printed))
    shared = [name for name in expected if name in frame][:7]
    assert len(shared) >= 3
    pd.testing.assert_frame_equal(frame[shared], expected[shared], check_dtype=False, rtol=1e-4)


def test_results_agree_with_the_command_lines(trained, server, maths):
    course = ["--course", trained.id]
    assert_agrees(trained.proficiency(), server.cli("proficiency", *course))
    assert_agrees(trained.exercises(), server.cli("exercises", *course))
    students = [f"student-{number:04}" for number in range(60, 0, -1)]
    named = [f"--student={each}" for each in students]
    assert_agrees(trained.proficiency(students), server.cli("proficiency", *course, *named))
    pairs = maths / "pairs.csv"
    assert_agrees(
        trained.predict(pd.read_csv(pairs)), server.cli("predict", *course, "--pairs", pairs)
    )


def test_exercises_learn_from_new_answers_unless_a_model_is_named(trained, server, tmp_path):
    version = trained.info().active_model_version
    pair = pd.DataFrame({"student_id": [STUDENT], "exercise_id": "exercise-001"})
    before = trained.predict(pair).predicted_score[0]
    wrong = pd.DataFrame(
        {"student_id": list("abcdefgh"), "exercise_id": "exercise-001", "score": 0}
    )
    report = trained.import_responses(wrong)
    try:
        assert trained.predict(pair).predicted_score[0] < before
        frozen = trained.predict(pair, model_version=version)
        assert frozen.predicted_score[0] == before
        pair.to_csv(tmp_path / "pair.csv", index=False)
        named = ["--course", trained.id, "--model-version", str(version)]
        assert_agrees(frozen, server.cli("predict", *named, "--pairs", tmp_path / "pair.csv"))
        assert_agrees(
            trained.proficiency(STUDENT, model_version=version),
            server.cli("proficiency", *named, "--student", STUDENT),
        )
        with pytest.raises(ValueError, match="model_version needs student_ids"):
            trained.proficiency(model_version=version)
        accuracy = trained.live_accuracy()
        assert (accuracy.model_version[0], accuracy.answer_count[0]) == (version, 8)
        assert_agrees(accuracy, server.cli("models", "accuracy", "--course", trained.id))
    finally:
        trained.undo_import(report.import_id)


def test_more_students_than_fit_one_request_come_in_order(trained):
    students = [*map(str, range(1100)), STUDENT]
    found = trained.proficiency(students)
    assert list(found.student_id.unique()) == students
    known = found[~found.unknown_student].reset_index(drop=True)
    pd.testing.assert_frame_equal(known, trained.proficiency(STUDENT))


def test_no_student_is_not_taken_for_all(trained):
    assert trained.proficiency([]).empty
    for nobody in ("", np.nan):
        with pytest.raises(ValueError, match="student_id is missing"):
            trained.responses(nobody)


def test_a_frame_is_not_taken_for_its_headings(trained):
    roster = pd.DataFrame({"student_id": [STUDENT]})
    with pytest.raises(ValueError, match="student_ids is a frame"):
        trained.proficiency(roster)
    with pytest.raises(ValueError, match="student_ids is a frame"):
        trained.update_group("g", roster)


def test_an_answer_with_a_stored_event_id_counts_once(trained):
    first = {"student_id": "twice", "exercise_id": "exercise-001", "score": 1, "event_id": "t1"}
    trained.record_responses([first])
    stored = trained.proficiency("twice").proficiency
    same, other = (
        trained.diagnose([first | {"score": 0, "event_id": event_id}], student_id="twice")
        for event_id in ("t1", "t2")
    )
    assert np.allclose(same.proficiency, stored)
    assert other.proficiency.mean() < stored.mean()


def test_predictions_line_up_with_a_filtered_frame(trained, maths):
    pairs = pd.read_csv(maths / "pairs.csv")[::-3]
    assert (trained.predict(pairs).exercise_id == pairs.exercise_id).all()


def test_pairs_with_too_many_times_for_one_request_are_split(trained):
    start = pd.Timestamp("2026-01-01")
    log = pd.DataFrame({"student_id": "keen", "exercise_id": "exercise-001", "score": [1] * 2300})
    log["occurred_at"] = start + pd.to_timedelta(log.index, "min")
    report = trained.import_responses(log)
    early = log.assign(occurred_at=log.occurred_at - pd.Timedelta(days=30))
    predicted = trained.predict(pd.concat([early, log[-1:]]))
    trained.undo_import(report.import_id)
    assert list(predicted.unknown_student) == [True] * 2300 + [False]


def test_the_command_line_splits_the_pairs_of_a_long_history_and_keeps_their_order(
    trained, server, tmp_path
):
    log = pd.DataFrame({"student_id": "keen", "exercise_id": "exercise-001", "score": [1] * 20_100})
    log["occurred_at"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(log.index, "min")
    pairs = log[:250].drop(columns="score")
    pairs = pd.concat([pairs, pairs[:20].assign(student_id=STUDENT)]).sample(frac=1, random_state=0)
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    version = trained.info().active_model_version
    flags = ["--course", trained.id, "--model-version", str(version)]
    report = trained.import_responses(log)
    try:
        printed = server.cli("predict", *flags, "--pairs", tmp_path / "pairs.csv")
        predicted = trained.predict(pairs, model_version=version)
    finally:
        trained.undo_import(report.import_id)
    assert list(predicted.student_id) == list(pairs.student_id)
    assert_agrees(predicted.reset_index(drop=True), printed)


def test_sent_answers_and_the_history_give_the_stored_diagnosis(trained):
    expected = trained.proficiency(STUDENT).proficiency
    version = trained.info().active_model_version
    sent = trained.diagnose(trained.responses(STUDENT), model_version=version)
    assert np.allclose(sent.proficiency, expected)
    history = trained.history(STUDENT)
    last = history[history.response_count == history.response_count.max()]
    assert np.allclose(last.proficiency, expected)


def test_the_reasons_for_a_proficiency_are_its_answers(trained):
    log = [{"student_id": "eve", "exercise_id": "exercise-001", "score": 0}]
    concept = trained.exercises().query("exercise_id == 'exercise-001'").concept_id.iloc[0]
    trained.record_responses(log)
    (reason,) = trained.with_records().explain("eve", concept)
    assert (reason["exercise_id"], reason["score"]) == ("exercise-001", 0)
    assert reason["effect"] < 0


def test_learning_starts_at_the_prerequisite(trained):
    later, first = trained.exercises().query("source == 'given'").concept_id.unique()[:2]
    trained.update_prerequisites([{"concept_id": later, "prerequisite_id": first}])
    (exercise,) = trained.next_exercises("new", goal="learn", concept_ids=later).exercises
    blocked = trained.proficiency("new").set_index("concept_id").loc[later]
    trained.update_prerequisites([])
    assert (exercise.reason, exercise.reason_concept_id) == (SelectedExercise.REASON_READY, first)
    assert (blocked.state, blocked.blocking_concept_ids) == ("blocked", [first])
    with pytest.raises(ValueError, match="goal 'teach' is not one of measure, practise"):
        trained.next_exercises("new", goal="teach")


def test_a_group_is_summed_up(trained):
    students = [f"student-{number:04}" for number in range(1, 21)]
    trained.update_group(7, pd.Series(students * 2), name="Year 7")
    summary = trained.group_summary(7)
    assert list(summary.students.student_id) == students
    members = trained.proficiency(group_id=7)
    means = members[members.answers > 0].groupby("concept_id").proficiency.mean()
    assert np.allclose(summary.concepts.set_index("concept_id").proficiency[means.index], means)
    needs = [need for student in summary.students.needs for need in student]
    assert needs and all(need["concept_id"] in means for need in needs)


def test_a_course_with_nothing_to_train_on_says_so(course):
    with pytest.raises(cogd.CallError, match="FAILED_PRECONDITION: nothing to train on"):
        course.train()


def test_mastered_concepts_follow_a_changed_threshold(trained, server):
    before = trained.info().settings
    try:
        assert trained.update_settings(mastery_threshold=0.01).settings.seed == before.seed
        printed = server.cli("mastered", "--course", trained.id, "--student", STUDENT)
        assert len(trained.mastered(STUDENT)) > 0
        assert_agrees(trained.mastered(STUDENT).filter(regex="^(?!faded|.*_time)"), printed)
    finally:
        trained.update_settings(mastery_threshold=before.mastery_threshold, attempt_policy="all")


def test_a_new_term_starts_from_a_model_and_can_leave_its_scale(client, trained):
    term = client.ensure_course("second-term", source_course_id=trained.id)
    assert term.model().source_course_id == trained.id
    assert term.proficiency().empty
    term.import_responses(trained.responses(STUDENT))
    term.train(new_scale=True)
    assert term.model().new_scale
    assert term.model().movement.earlier_model_version == 1
    assert not term.model(1).HasField("movement")


def test_a_log_with_times_in_only_some_rows_gets_a_warning(course, caplog):
    row = {"student_id": "ann", "score": 1}
    course.import_responses(
        [
            row | {"exercise_id": "a", "occurred_at": "2026-01-05"},
            row | {"exercise_id": "b", "occurred_at": None},
        ]
    )
    assert "no time is given for 1 of the responses" in caplog.text
