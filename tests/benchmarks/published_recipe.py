"""Prints the seconds that one epoch of DCD takes in plain PyTorch, as the paper trains it.

Every answer in a batch brings its student's dense row and its exercise's dense column.
A few steps are timed and scaled to an epoch.
"""

import argparse
import csv
import math
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

HIDDEN_UNITS = 768
BATCH_ANSWERS = 2048
TIMED_STEPS = 6


@dataclass
class Course:
    students: Tensor  # These three are by answer.
    exercises: Tensor
    scores: Tensor
    q_matrix: Tensor  # [exercises, concepts]
    chapters: Tensor  # [concepts, chapters]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def numbered(ids: list[str]) -> dict[str, int]:
    return {id_: number for number, id_ in enumerate(dict.fromkeys(ids))}


def read_course(folder: Path) -> Course:
    answers = read_rows(folder / "responses.csv")
    students = numbered([row["student_id"] for row in answers])
    exercises = numbered([row["exercise_id"] for row in answers])
    parents = {
        row["concept_id"]: row.get("parent_id") or "" for row in read_rows(folder / "concepts.csv")
    }
    leaves = numbered([concept for concept in parents if concept not in parents.values()])
    chapters = numbered([parents[leaf] for leaf in leaves])
    q_matrix = torch.zeros(len(exercises), len(leaves))
    for row in read_rows(folder / "labels.csv"):
        if row["exercise_id"] in exercises:
            q_matrix[exercises[row["exercise_id"]], leaves[row["concept_id"]]] = 1
    return Course(
        torch.tensor([students[row["student_id"]] for row in answers]),
        torch.tensor([exercises[row["exercise_id"]] for row in answers]),
        torch.tensor([float(row["score"]) for row in answers]),
        q_matrix,
        functional.one_hot(torch.tensor([chapters[parents[leaf]] for leaf in leaves])).float(),
    )


def encoder(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, HIDDEN_UNITS), nn.ReLU(), nn.Linear(HIDDEN_UNITS, outputs)
    )


def disentanglement(log_density: Tensor, log_prior: Tensor, chapters: Tensor) -> Tensor:
    """Eq. 4 and 5, up to a constant. log_density: [i, j, k] = log q(sample[i, k] | row j)."""
    by_chapter = log_density @ chapters
    correlation = by_chapter.sum(2).logsumexp(1) - by_chapter.logsumexp(1).sum(1)
    return (correlation + (log_density.logsumexp(1) - log_prior).sum(1)).mean()


def sample_gaussian(output: Tensor, chapters: Tensor) -> tuple[Tensor, Tensor]:
    mean, log_variance = output.chunk(2, dim=1)
    sample = mean + (log_variance / 2).exp() * torch.randn_like(mean)
    log_density = -((sample[:, None] - mean) ** 2 * (-log_variance).exp() + log_variance) / 2
    return sample, disentanglement(log_density, -(sample**2) / 2, chapters)


def sample_bernoulli(logits: Tensor, chapters: Tensor) -> tuple[Tensor, Tensor]:
    both = torch.stack([logits, torch.zeros_like(logits)], dim=2)
    sample = functional.gumbel_softmax(both, hard=True)[..., 0]
    log_density = sample[:, None] * logits + functional.logsigmoid(-logits)
    return sample, disentanglement(log_density, sample * math.log(0.2 / 0.8), chapters)


def alignment(relevance: Tensor, labels: Tensor) -> Tensor:
    """Eq. 6 and 7."""
    ranked = relevance.topk(min(3, relevance.shape[1])).values
    unlabelled = 0.5 * (0.7 - ranked[:, 0] + ranked[:, -1]).relu() + 0.5 * (relevance**2).sum(1)
    return torch.where(labels.any(1), 10 * ((labels - relevance) ** 2).sum(1), unlabelled).sum()


class Dcd(nn.Module):
    def __init__(self, course: Course) -> None:
        super().__init__()
        students = int(course.students.max()) + 1
        exercises, concepts = course.q_matrix.shape
        self.course = course
        self.rows = torch.zeros(students, exercises)
        self.rows[course.students, course.exercises] = 2 * course.scores - 1
        self.columns = self.rows.T.contiguous()
        self.proficiency = encoder(exercises, 2 * concepts)
        self.difficulty = encoder(students, 2 * concepts)
        self.relevance = encoder(students, concepts)

    def forward(self, answers: Tensor) -> Tensor:
        """Eq. 9, for the answers with these numbers."""
        course = self.course
        rows = self.rows[course.students[answers]]
        columns = self.columns[course.exercises[answers]]
        logits = self.relevance(columns)
        proficiency, proficiency_kl = sample_gaussian(self.proficiency(rows), course.chapters)
        difficulty, difficulty_kl = sample_gaussian(self.difficulty(columns), course.chapters)
        relevance, relevance_kl = sample_bernoulli(logits, course.chapters)
        decoder = functional.binary_cross_entropy_with_logits(
            ((proficiency - difficulty) * relevance).sum(1), course.scores[answers], reduction="sum"
        )
        labels = course.q_matrix[course.exercises[answers]]
        divergence = proficiency_kl + difficulty_kl + relevance_kl
        return decoder + alignment(logits.sigmoid(), labels) + divergence


def seconds_per_epoch(course: Course) -> float:
    model = Dcd(course)
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-4)
    batches = torch.randperm(len(course.scores)).split(BATCH_ANSWERS)
    seconds = []
    for step in range(1 + TIMED_STEPS):
        start = time.perf_counter()
        optimiser.zero_grad()
        model(batches[step % len(batches)]).backward()
        optimiser.step()
        seconds.append(time.perf_counter() - start)
    # The fastest step, which favours this side of the comparison.
    return min(seconds) * len(batches)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with responses.csv, labels.csv, concepts.csv")
    print(seconds_per_epoch(read_course(parser.parse_args().folder)))
