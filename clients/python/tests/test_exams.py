import io
import math
import random

import pandas as pd
import pytest

import cogd

BANK = pd.DataFrame(
    [{"exercise_id": f"q{n}", "a": 1 + n / 10, "b": n / 4 - 1.5, "g": 0.0} for n in range(12)]
    + [{"exercise_id": "essay", "a": 0.8, "b1": -0.5, "b2": 0.7}]
)


def sitting(students=400):
    """A is right, but q5 was scored by the key B, and q3 is harder for odd students."""
    chance = random.Random(1)
    rows = []
    for student in range(students):
        ability = chance.gauss(0, 1)
        for q in BANK[:-1].itertuples():
            b = q.b + 1.5 * (q.exercise_id == "q3" and student % 2)
            knows = chance.random() < 1 / (1 + math.exp(q.a * (b - ability)))
            choice = "A" if knows else chance.choice("BCD")
            score = choice == ("B" if q.exercise_id == "q5" else "A")
            rows.append((student, q.exercise_id, score, choice))
    return pd.DataFrame(rows, columns=["student_id", "exercise_id", "score", "choice"])


@pytest.fixture
def exam(client, request):
    course = client.ensure_course(request.node.name)
    course.update_concepts([{"concept_id": "overall"}])
    return course


def test_a_bank_runs_a_capped_test_and_comes_back_as_it_was_given(exam):
    exam.update_exercises(BANK)
    exam.update_settings(max_exposure=0.5, reporting={"origin": 500, "unit": 100})
    back = exam.parameters().set_index("exercise_id").loc[BANK.exercise_id]
    assert back[["a", "b", "b1", "b2"]].equals(
        BANK.set_index("exercise_id")[["a", "b", "b1", "b2"]]
    )

    answers = []
    rule = {"level_confidence": 0.95}
    while (reply := exam.next_exercises(answers=answers, cut_score=450, stopping=rule)).exercises:
        answers.append({"exercise_id": reply.exercises[0].exercise_id, "score": 1})
    assert reply.score.level == "at or above"
    assert exam.score_answers(answers).scaled_score == reply.score.scaled_score
    assert exam.exposures().test_count == 1
    assert len(exam.exposures().rows) == len(answers) < len(BANK)


def test_an_exam_is_checked_regraded_and_scored(exam, server):
    exam.import_responses(sitting())
    exam.train()
    first = exam.options(flagged_only=True).iloc[0]
    assert (first.exercise_id, first.likely_key) == ("q5", "A")
    checks = exam.check_exercises(flagged_only=True).set_index("exercise_id")
    assert "wrong_key" in checks["flags"]["q5"]
    assert exam.regrade("q5", "a") > 200
    exam.train()
    assert exam.options(flagged_only=True).empty
    assert 0.7 < exam.precision().reliability < 0.85

    exam.update_group("even", range(0, 400, 2))
    exam.update_group("odd", range(1, 400, 2))
    flagged = exam.bias("even", "odd").query("ets_class != 'A'")
    assert flagged[["exercise_id", "favoured_group_id"]].values.tolist() == [["q3", "even"]]

    scores = exam.scores(reporting={"levels": [{"name": "pass", "cut_score": 0}]})
    printed = pd.read_csv(
        io.StringIO(server.cli("scores", "--course", exam.id, "--level", "pass=0"))
    )
    for column in ("ability", "standard_error", "probability_pass"):
        assert scores[column].tolist() == pytest.approx(printed[column].tolist(), abs=1e-4)
    assert exam.scores([]).empty
    assert exam.scores([7, "nobody"]).answers.tolist() == [12, 0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"a": None, "b": 1}, "a is missing"),
        ({"a": 1, "b": 1, "u": 0.9}, "u 0.9 is not 1"),
        ({"a": 1, "b1": None, "b2": 1}, "b1 is missing"),
        ({"a": 1, "b": 1, "c": 0.2}, "rename c to g"),
        ({"a": -1, "b": 1}, "is not above 0"),
    ],
)
def test_bad_parameters_are_refused(exam, row, cause):
    with pytest.raises((ValueError, cogd.Error), match=cause):
        exam.update_exercises([{"exercise_id": "q", **row}])
