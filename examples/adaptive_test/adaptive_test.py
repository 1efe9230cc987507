"""Gives one student an adaptive test against a running cogd. See docs/adaptive-tests.md."""

import argparse
import random
import sys
import uuid
from collections.abc import Callable

import grpc
from cogd.v1 import diagnosis_pb2, diagnosis_pb2_grpc, response_pb2, response_pb2_grpc
from cogd.v1.selection_pb2 import SelectedExercise, StopReason

TIMEOUT_SECONDS = 10


def ask_at_terminal(exercise: SelectedExercise) -> float:
    while (reply := input(f"Was {exercise.exercise_id} answered right? [y/n] ")) not in ("y", "n"):
        pass
    return float(reply == "y")


def give_test(
    channel: grpc.Channel,
    course_id: str,
    student_id: str,
    concept_ids: list[str],
    ask: Callable[[SelectedExercise], float],
) -> diagnosis_pb2.SelectNextExercisesResponse:
    """Asks until cogd says to stop, and returns its last reply."""
    diagnosis = diagnosis_pb2_grpc.DiagnosisServiceStub(channel)
    responses = response_pb2_grpc.ResponseServiceStub(channel)
    test_id = uuid.uuid4()
    # This request is all the state that a test has.
    request = diagnosis_pb2.SelectNextExercisesRequest(
        course_id=course_id,
        student_id=student_id,
        concept_ids=concept_ids,
        constraints={"draw_from_best": 3, "seed": random.getrandbits(63)},
        stopping={"min_length": 5, "max_length": 30, "max_interval_width": 0.3},
    )
    while True:
        reply: diagnosis_pb2.SelectNextExercisesResponse = diagnosis.SelectNextExercises(
            request, timeout=TIMEOUT_SECONDS
        )
        if not reply.exercises:
            return reply
        request.model_version = reply.model_version  # Retraining must not move the scale now.

        exercise = reply.exercises[0]
        score = ask(exercise)
        request.answers.add(exercise_id=exercise.exercise_id, score=score)
        print(f"{exercise.exercise_id}: expected {exercise.predicted_score:.2f}, got {score:.0f}")

        # Stored for training and for later tests. cogd still counts the answer once.
        record = response_pb2.RecordResponsesRequest(course_id=course_id)
        record.responses.add(
            student_id=student_id,
            exercise_id=exercise.exercise_id,
            score=score,
            event_id=f"{test_id}/{len(request.answers)}",
        )
        (result,) = responses.RecordResponses(record, timeout=TIMEOUT_SECONDS).results
        if result.outcome != response_pb2.ResponseResult.OUTCOME_ACCEPTED:
            sys.exit(f"the answer was not stored: {result.reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--course", required=True)
    parser.add_argument("--student", required=True)
    parser.add_argument("--concept", action="append", default=[], help="default: every leaf")
    parser.add_argument("--simulate", type=float, metavar="CHANCE", help="be right this often")
    args = parser.parse_args()

    def ask_nobody(_: SelectedExercise) -> float:
        return float(random.random() < args.simulate)

    ask = ask_at_terminal if args.simulate is None else ask_nobody
    with grpc.insecure_channel(args.server) as channel:
        try:
            result = give_test(channel, args.course, args.student, args.concept, ask)
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")

    print(f"Stopped: {StopReason.Name(result.stop_reason)}")
    for entry in result.concepts:
        interval = f"{entry.lower:.2f} to {entry.upper:.2f}"
        print(f"{entry.concept_id}: {entry.proficiency:.2f} ({interval})")


if __name__ == "__main__":
    main()
