"""Gives simulated students adaptive tests from a real course's bank, with and without a cap."""

import argparse
import math
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from interfaces.server import serving

import cogd

TESTS = 1000
LENGTH = 20
CLIENTS = 4


def sit(course: cogd.Course, bank: pd.DataFrame, seed: int) -> tuple[float, float, list[str]]:
    """Returns the score's real error, its standard error, and the exercises that were asked."""
    chance = random.Random(seed)
    ability = chance.gauss(0, 1)
    answers: list[dict[str, object]] = []
    rule = {"max_length": LENGTH}
    while (reply := course.next_exercises(answers=answers, goal="score", stopping=rule)).exercises:
        asked = reply.exercises[0].exercise_id
        odds = math.exp(bank.a[asked] * (ability - bank.b[asked]))
        answers.append({"exercise_id": asked, "score": chance.random() < odds / (1 + odds)})
    asked_ids = [str(answer["exercise_id"]) for answer in answers]
    return reply.score.ability - ability, reply.score.standard_error, asked_ids


def compare(course: cogd.Course, bank: pd.DataFrame) -> None:
    print("max_exposure  real_error  standard_error  highest_exposure  exercises_used")
    for cap in (0, 0.2):
        course.update_settings(max_exposure=cap)
        with ThreadPoolExecutor(CLIENTS) as pool:
            tests = list(pool.map(lambda seed: sit(course, bank, seed), range(TESTS)))
        counts = Counter(asked for _, _, test in tests for asked in test)
        real = math.sqrt(statistics.mean(error**2 for error, _, _ in tests))
        claimed = statistics.mean(error for _, error, _ in tests)
        highest = max(counts.values()) / TESTS
        print(f"{cap:12}  {real:10.3f}  {claimed:14.3f}  {highest:16.3f}  {len(counts):14}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("folder", type=Path, help="has a responses.csv with scores of 0 and 1")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        work.chmod(0o755)  # Under root, Postgres runs as nobody.
        fit = [options.program, "fit", "--responses", options.folder / "responses.csv"]
        subprocess.run([*fit, "--out", work], check=True, capture_output=True)
        bank = pd.read_csv(work / "parameters.csv", dtype={"exercise_id": str})
        with serving(options.program, work / "server") as server:
            server.run("bank", ["import", "--exercises", str(work / "parameters.csv")])
            with cogd.Client(server.address) as client:
                compare(client.course("bank"), bank.set_index("exercise_id"))


if __name__ == "__main__":
    main()
