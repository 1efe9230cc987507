"""The files of a course, with those that the jobs need beside a log and its labels."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

EMBEDDING_LENGTH = 384
MAX_RECORDS = 5000
MAX_PAIRS = 50_000
CLASS_SIZE = 30


def read(path: str | Path) -> pd.DataFrame:
    ids = ("student_id", "exercise_id", "concept_id", "parent_id", "prerequisite_id")
    return pd.read_csv(path, dtype=dict.fromkeys(ids, str))


class CourseFiles:
    def __init__(self, name: str, source: Path, folder: Path) -> None:
        self.name = name
        self._folder = folder
        folder.mkdir()
        self.responses, self.labels, self.concepts = (
            str(shutil.copy(source / f"{kind}.csv", folder))
            for kind in ("responses", "labels", "concepts")
        )
        log = read(self.responses)
        self.student_ids: list[str] = log.student_id.unique().tolist()
        self.exercise_ids: list[str] = log.exercise_id.unique()[:MAX_RECORDS].tolist()
        self.class_ids = self.student_ids[:CLASS_SIZE]
        self.answers = log[["exercise_id", "score"]][:30].assign(score=[0, 1] * 15)
        leaves = read(self.labels).concept_id.unique()
        self.concept_id: str = leaves[0]

        pairs = log[["student_id", "exercise_id"]].sample(min(len(log), MAX_PAIRS), random_state=0)
        self.pairs = self.write("pairs", pairs)
        self.few_responses = self.write("few-responses", log[:100])
        self.prerequisites = self.write(
            "prerequisites",
            pd.DataFrame({"concept_id": leaves[1:], "prerequisite_id": leaves[:-1]})[::2],
        )
        self.group = self.write(
            "group", pd.DataFrame({"group_id": "class", "student_id": self.class_ids})
        )
        vectors = np.random.default_rng(0).normal(size=(len(self.exercise_ids), EMBEDDING_LENGTH))
        records = {
            "exercise_id": self.exercise_ids,
            "text": [f"What is the answer to {each}?" for each in self.exercise_ids],
            "embedding": [" ".join(map("{:.4f}".format, vector)) for vector in vectors.tolist()],
        }
        self.records = self.write("records", pd.DataFrame(records))

    def path(self, name: str) -> str:
        return str(self._folder / name)

    def write(self, name: str, table: pd.DataFrame) -> str:
        table.to_csv(path := self.path(f"{name}.csv"), index=False)
        return path
