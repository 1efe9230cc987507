"""Accuracy and progress where students learn."""

import subprocess
from collections.abc import Iterator
from itertools import islice

from .bench import Bench, numbers_in
from .tables import Table, amount, fraction, fractions

REPLAYS = {"Cloze": "", "Algebra05": "--first 25000", "FORGET-SE": ""}
TRACED_SETS = ["Statics", "Cloze", "FORGET-SE"]
TEACHERS = {"learn": "`learn`", "three in a row": "Three in a row"}


def live(bench: Bench) -> Iterator[Table]:
    results = bench.evaluate(
        {name: bench.on_set(name, f"--live {flags}") for name, flags in REPLAYS.items()}
    )
    columns = ["ece", "idle_move", "mastered_share", "mastered_right"]
    yield Table(
        "live",
        ["Set", "`auc`", "Elo's `auc`", *(f"`{column}`" for column in columns)],
        [
            [name, fraction(ours["auc"]), fraction(elo["auc"]), *fractions(ours, *columns)]
            for name, (ours, elo) in results.items()
        ],
    )


def forward(bench: Bench) -> Iterator[Table]:
    models = ["dcd", "dkt", "bkt"]
    runs = {}
    for name in TRACED_SETS:
        split = bench.folder_of(name) / "test_students.txt"
        students = ["--test-students", str(split)] if split.exists() else ["--folds", "1"]
        for model in models:
            runs[name, model] = [*bench.on_set(name, f"--forward --models {model}"), *students]
    results = bench.evaluate(runs)
    yield Table(
        "forward",
        ["Set", *(f"`{model}`" for model in models)],
        [
            [name, *(fraction(results[name, model][0]["auc"]) for model in models)]
            for name in TRACED_SETS
        ],
    )


def curriculum(bench: Bench) -> Iterator[Table]:
    """Only the benchmark's first case, since the others would take minutes."""
    program = bench.program.with_name("curriculum_benchmark")
    with subprocess.Popen([program], stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = islice(process.stdout or [], 1 + len(TEACHERS))
            output = " ".join("".join(lines).split())
        finally:
            process.terminate()
    rows = []
    for teacher, title in TEACHERS.items():
        mean, median, false = numbers_in(output, f"{teacher} mean #, median #, #% false mastery")
        rows.append([title, amount(mean), amount(median), f"{false:g}%"])
    yield Table("curriculum", ["Choice", "Mean", "Median", "False mastery"], rows)
