"""How often the inferred labels are right, given random labels or suggested ones."""

import csv
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from .bench import Bench, Words, file_flags, output_of, side_by_side
from .course import new_course
from .tables import Row, Table, fraction, percent

Labels = dict[str, list[str]]  # The concepts of each exercise.

SAMPLES = 3
SURE = 0.9
ANSWERS, TEXT, ENCODER = "Answers", "Text", "Encoder"
TRIALS = [
    ("Eedi 2024", ENCODER),
    ("Eedi 2024", TEXT),
    ("OATutor", TEXT),
    ("DBE-KT22", ENCODER),
    ("DBE-KT22", TEXT),
    ("DBE-KT22", ANSWERS),
    ("Matmat", ANSWERS),
    ("Eedi 2020", ANSWERS),
    ("Cloze", ANSWERS),
]
# What a set is given, and the labels of each round.
ROUNDS = {"Matmat": (ANSWERS, [19, 18]), "Eedi 2024": (TEXT, [50] * 4)}


class Guess(NamedTuple):
    probability: float
    is_right: bool


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def true_labels(folder: Path) -> Labels:
    labels: Labels = {}
    for row in read_rows(folder / "labels.csv"):
        labels.setdefault(row["exercise_id"], []).append(row["concept_id"])
    return labels


def label_flags(bench: Bench, truth: Labels, exercises: Iterable[str]) -> Words:
    path = bench.new_folder() / "labels.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = [(exercise, concept) for exercise in exercises for concept in truth[exercise]]
        csv.writer(file).writerows([("exercise_id", "concept_id"), *rows])
    return ["--labels", path]


def evidence_flags(folder: Path, given: str) -> Words:
    return file_flags(folder, ["concepts", "responses" if given == ANSWERS else "exercises"])


def tenth_of(truth: Labels, seed: int) -> list[str]:
    """Or more, if it takes more to give each concept a label."""
    chance = random.Random(seed)
    chosen: list[str] = []
    covered: set[str] = set()
    for exercise in chance.sample(list(truth), len(truth)):
        if not covered.issuperset(truth[exercise]):
            covered.update(truth[exercise])
            chosen.append(exercise)
    others = sorted(truth.keys() - set(chosen))
    return chosen + chance.sample(others, max(0, round(len(truth) / 10) - len(chosen)))


def guesses_in(rows: list[Row], truth: Labels, labelled: list[str]) -> list[Guess]:
    """The likeliest concept of each other exercise. One without any counts as wrong."""
    likeliest = dict.fromkeys(truth.keys() - set(labelled), Guess(0, False))
    for row in rows:
        exercise, probability = row["exercise_id"], float(row["probability"])
        if exercise in likeliest and probability > likeliest[exercise].probability:
            likeliest[exercise] = Guess(probability, row["concept_id"] in truth[exercise])
    return list(likeliest.values())


def fit(bench: Bench, flags: Words, truth: Labels, labelled: list[str]) -> list[Guess]:
    out = bench.new_folder()
    words: Words = [bench.program, "fit", "--device", "cpu", "--no-proficiency", "--out", out]
    quicker = ["--ablation", "no-dynamics"]  # That stage comes after the labels.
    output_of([*words, *quicker, *flags, *label_flags(bench, truth, labelled)], threads=1)
    return guesses_in(read_rows(out / "exercise_concepts.csv"), truth, labelled)


def hit_rate(guesses: list[Guess]) -> float | None:
    return mean(guess.is_right for guess in guesses) if guesses else None


def inferred(bench: Bench) -> Iterator[Table]:
    folders = {name: bench.folder_of(name) for name, _ in TRIALS}
    encoder = ["--encoder", str(bench.downloaded_encoder())]

    def try_out(trial: tuple[str, str]) -> list[str]:
        name, given = trial
        truth = true_labels(folders[name])
        flags = [*evidence_flags(folders[name], given), *(encoder if given == ENCODER else [])]
        seeds = range(1 if given == ENCODER else SAMPLES)
        guesses = [
            each for seed in seeds for each in fit(bench, flags, truth, tenth_of(truth, seed))
        ]
        sure = [guess for guess in guesses if guess.probability >= SURE]
        claimed = mean(guess.probability for guess in guesses)
        shares = [percent(len(sure) / len(guesses)), percent(hit_rate(sure))]
        return [name, given, fraction(hit_rate(guesses)), fraction(claimed), *shares]

    header = ["Set", "Given", "`hr1`", "Claimed", "Sure", "Right when sure"]
    yield Table("inferred", header, side_by_side(try_out, TRIALS))


def follow_suggestions(bench: Bench, flags: Words, truth: Labels, rounds: list[int]) -> list[Guess]:
    labelled: list[str] = []
    with new_course(bench) as course:
        course.run("import", *flags)
        course.run("train", "--wait")
        for count in rounds:
            suggestions = course.rows("labels", "suggest", "--count", str(count))
            exercises = [row["exercise_id"] for row in suggestions]
            course.run("import", *label_flags(bench, truth, exercises))
            course.run("train", "--wait")
            labelled += exercises
        return guesses_in(course.rows("exercises"), truth, labelled)


def labelling(bench: Bench) -> Iterator[Table]:
    def compare(name: str) -> list[str]:
        given, rounds = ROUNDS[name]
        folder = bench.folder_of(name)
        flags, truth = evidence_flags(folder, given), true_labels(folder)
        suggested = follow_suggestions(bench, flags, truth, rounds)
        samples = [random.Random(seed).sample(list(truth), sum(rounds)) for seed in range(SAMPLES)]
        by_chance = [guess for sample in samples for guess in fit(bench, flags, truth, sample)]
        rates = [fraction(hit_rate(guesses)) for guesses in (suggested, by_chance)]
        return [name, f"{sum(rounds):,}", str(len(rounds)), *rates]

    header = ["Set", "Labels", "Rounds", "Suggested", "Random"]
    yield Table("labelling", header, side_by_side(compare, ROUNDS))
