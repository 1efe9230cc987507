"""The calibration of exams, beside R's mirt."""

from collections.abc import Iterator

from .bench import Bench, aligned_rows
from .tables import Table, amount, fraction


def exams(bench: Bench) -> Iterator[Table]:
    names = {bench.folder_of(name).name: name for name in ["Matura", "Math1 in points"]}
    output = bench.benchmark("training_benchmark", "--exam")
    seconds = ["cogd_cpu_seconds", "mirt_cpu_seconds"]
    rows = [
        [
            names[row["exam"]],
            fraction(float(row["gap_with_its_bank"]), 5),
            fraction(float(row["gap_with_ours"])),
            *(amount(float(row[column])) for column in seconds),
        ]
        for row in aligned_rows(output, "exam")
    ]
    simulated = aligned_rows(output, "label_share")[0]
    rows.append(["Simulated", "", "", *(amount(float(simulated[column])) for column in seconds)])
    header = ["Exam", "Gap, mirt's bank", "Gap, own bank", "cogd's seconds", "mirt's seconds"]
    yield Table("exams", header, rows)
