"""Runs the programs that are measured, and finds the data for them."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .tables import Row

Words = Sequence[str | Path]
Job = TypeVar("Job")
Key = TypeVar("Key")
Result = TypeVar("Result")

FOLDERS = {
    "Algebra05": "algebra05",
    "ASSIST09": "assist09",
    "ASSIST09 with repeats": "assist09-sequence",
    "Cloze": "cloze",
    "DBE-KT22": "dbe-kt22",
    "Eedi 2020": "eedi2020",
    "Eedi 2024": "eedi2024",
    "FORGET-SE": "forget-se",
    "Math1": "math1",
    "Math1 in points": "math1-points",
    "Matmat": "matmat",
    "Matura": "matura",
    "OATutor": "oatutor",
    "Statics": "statics",
}


class MissingDataError(Exception):
    pass


def output_of(words: Words, threads: int | None = None) -> str:
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True).stdout


def file_flags(folder: Path, kinds: Iterable[str] = ("responses", "labels", "concepts")) -> Words:
    return [word for kind in kinds for word in (f"--{kind}", str(folder / f"{kind}.csv"))]


def side_by_side(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    """One job on each core, for work that is not timed. Put the longest first."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, jobs))


def aligned_rows(output: str, column: str) -> list[Row]:
    """Reads the first table that has this column from a benchmark's output, as texts."""
    lines = [re.split(r" {2,}", line.strip()) for line in output.splitlines()]
    start = [column in cells for cells in lines].index(True)
    rows = []
    for cells in lines[start + 1 :]:
        if len(cells) == 1 or cells[0] == lines[start][0]:
            break
        row = dict(zip(lines[start], cells, strict=False))
        if row.get("failures", "0") != "0":
            raise ValueError(f"some calls failed: {row}")
        rows.append(row)
    return rows


def numbers_in(output: str, sentence: str) -> list[float]:
    """Reads the numbers that stand where the sentence has a #."""
    match = re.search(r"([\d.]*\d)".join(map(re.escape, sentence.split("#"))), output)
    if not match:
        raise ValueError(f'"{sentence}" is not in: {output}')
    return [float(number) for number in match.groups()]


@dataclass(frozen=True)
class Bench:
    program: Path
    old_program: Path | None
    data: Path
    encoder: Path
    work: Path

    def folder_of(self, name: str) -> Path:
        folder = self.data / FOLDERS[name]
        if not folder.is_dir():
            raise MissingDataError(f"there is no {folder.name} in COGD_DATA")
        return folder

    def new_folder(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        folder.chmod(0o755)  # Under root, Postgres runs as nobody.
        return folder

    def downloaded_encoder(self) -> Path:
        output_of([self.program, "encoder", "download", "--out", self.encoder])
        return self.encoder

    def simulate(self, flags: str = "") -> Path:
        folder = self.new_folder()
        output_of([self.program, "simulate", "--out", folder, *flags.split()])
        return folder

    def benchmark(self, name: str, *words: str | Path) -> str:
        return output_of([self.program.with_name(name), *words])

    def on_set(self, name: str, flags: str) -> Words:
        return [*file_flags(self.folder_of(name)), *flags.split()]

    def evaluate(self, runs: Mapping[Key, Words]) -> dict[Key, list[Row]]:
        def rows_of(flags: Words) -> list[Row]:
            words: Words = [self.program, "evaluate", "--device", "cpu", "--format", "json", *flags]
            return list(json.loads(output_of(words, threads=1)))

        return dict(zip(runs, side_by_side(rows_of, runs.values()), strict=True))
