"""Gives one student an adaptive test against a running cogd. See docs/adaptive-tests.md."""

import argparse
import random
import sys
import uuid
from collections.abc import Callable
from typing import Any

import cogd
from cogd.v1.diagnosis_pb2 import SelectNextExercisesResponse
from cogd.v1.selection_pb2 import SelectedExercise, StopReason


def ask_at_terminal(exercise: SelectedExercise) -> float:
    while (reply := input(f"Was {exercise.exercise_id} answered right? [y/n] ")) not in ("y", "n"):
        pass
    return float(reply == "y")


def give_test(
    course: cogd.Course[Any],
    student_id: str,
    concept_ids: list[str],
    ask: Callable[[SelectedExercise], float],
) -> SelectNextExercisesResponse:
    """Asks until cogd says to stop, and returns its last reply."""
    # These three are all the state that a test has.
    answers: list[dict[str, object]] = []
    seed = random.getrandbits(63)
    model_version = 0
    while True:
        reply = course.next_exercises(
            student_id,
            answers=answers,
            concept_ids=concept_ids,
            constraints={"draw_from_best": 3, "seed": seed},
            stopping={"min_length": 5, "max_length": 30, "max_interval_width": 0.3},
            model_version=model_version,
        )
        if not reply.exercises:
            return reply
        model_version = reply.model_version  # Retraining must not move the scale now.

        exercise = reply.exercises[0]
        score = ask(exercise)
        print(f"{exercise.exercise_id}: expected {exercise.predicted_score:.2f}, got {score:.0f}")
        answer = {
            "student_id": student_id,
            "exercise_id": exercise.exercise_id,
            "score": score,
            "event_id": uuid.uuid4(),
        }
        answers.append(answer)
        # Stored for training and for later tests. The event id makes the answer count once.
        course.record_responses([answer])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", help="default: COGD_SERVER, or 127.0.0.1:50051")
    parser.add_argument("--course", required=True)
    parser.add_argument("--student", required=True)
    parser.add_argument("--concept", action="append", default=[], help="default: every leaf")
    parser.add_argument("--simulate", type=float, metavar="CHANCE", help="be right this often")
    args = parser.parse_args()

    def ask_nobody(_: SelectedExercise) -> float:
        return float(random.random() < args.simulate)

    ask = ask_at_terminal if args.simulate is None else ask_nobody
    try:
        with cogd.Client(args.server, retry_for=10) as client:
            result = give_test(client.course(args.course), args.student, args.concept, ask)
    except (cogd.Error, ValueError) as error:
        sys.exit(str(error))

    print(f"Stopped: {StopReason.Name(result.stop_reason)}")
    for entry in result.concepts:
        interval = f"{entry.lower:.2f} to {entry.upper:.2f}"
        print(f"{entry.concept_id}: {entry.proficiency:.2f} ({interval})")


if __name__ == "__main__":
    main()
