"""How long training takes."""

import sys
from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, aligned_rows, file_flags, output_of
from .course import new_course
from .labels import label_flags, tenth_of, true_labels
from .tables import Table, amount

PUBLISHED_RECIPE = Path(__file__).parent.parent / "published_recipe.py"


def job_seconds(bench: Bench, program: Path) -> tuple[float, float]:
    """Of a cold job on Matmat, and of a warm one after 1% more answers."""
    matmat = bench.folder_of("Matmat")
    header, *lines = (matmat / "responses.csv").read_text().splitlines(keepends=True)
    cut = len(lines) - len(lines) // 100
    part = bench.new_folder() / "responses.csv"
    seconds = []
    with new_course(bench, program) as course:
        course.run("import", *file_flags(matmat, ["concepts", "labels"]))
        for answers in (lines[:cut], lines[cut:]):
            part.write_text(header + "".join(answers))
            course.run("import", "--responses", part)
            seconds.append(course.seconds("train", "--wait", "--warm"))
    return seconds[0], seconds[1]


def training(bench: Bench) -> Iterator[Table]:
    cold, warm = job_seconds(bench, bench.program)
    rows = [
        ["Matmat, a server's cold job", amount(cold)],
        ["Matmat, a warm job after 1% more answers", amount(warm)],
    ]
    if bench.old_program:
        rows.append(["The same in release 0.2.0", amount(job_seconds(bench, bench.old_program)[1])])
    epoch = float(output_of([sys.executable, PUBLISHED_RECIPE, bench.folder_of("Matmat")]))
    rows.append(["Matmat, one epoch of the published recipe", amount(epoch)])
    large = aligned_rows(bench.benchmark("training_benchmark", "--scale", "100000"), "students")[-1]
    gigabytes = float(large["peak_megabytes"]) / 1024
    cost = f"{amount(float(large['seconds']))}, in {gigabytes:.1f} GB"
    rows.append(["`cogd fit`, five million answers", cost])
    yield Table("training", ["Work", "Seconds"], rows)


def encoder(bench: Bench) -> Iterator[Table]:
    folder = bench.folder_of("Eedi 2024")
    truth = true_labels(folder)
    labelled = tenth_of(truth, 0)
    more = [exercise for exercise in truth if exercise not in labelled][:20]
    rows = []
    for name, folder_of_encoder in [("With", bench.downloaded_encoder()), ("Without", None)]:
        with new_course(bench, encoder=folder_of_encoder) as course:
            course.run("import", *file_flags(folder, ["concepts", "exercises"]))
            row = [name]
            for exercises in (labelled, more):
                course.run("import", *label_flags(bench, truth, exercises))
                row.append(amount(course.seconds("train", "--wait")))
            rows.append(row)
    yield Table("encoder", ["Encoder", "First job", "After 20 more labels"], rows)
