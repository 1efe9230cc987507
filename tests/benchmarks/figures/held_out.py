"""Accuracy on answers that are held out at random."""

from collections.abc import Iterator

from .bench import Bench, Words, file_flags
from .tables import Table, fraction, fractions, percent

# With a tenth of Matmat's labels, from Chen et al., "Disentangling Cognitive Diagnosis with Limited
# Exercise Labels" (NeurIPS 2023).
PUBLISHED_DCD = {"auc": 0.764, "doa": 0.796, "hr2": 0.869}
LABEL_SHARES = {"ASSIST09": 0.1, "Matmat": 0.1, "Math1": 1}
RIVALS = ["dcd", "pmf", "irt"]
ABLATIONS = ["no-graph", "no-calibration", "no-styles", "no-dcd"]


def accuracy(bench: Bench) -> Iterator[Table]:
    results = bench.evaluate(
        {
            name: bench.on_set(name, f"--label-shares {share}")
            for name, share in LABEL_SHARES.items()
        }
    )
    columns = ["auc", "ece", "doa", "doa_held_out", "hr1", "hr2"]
    rows = [[name, *fractions(row, *columns)] for name, (row,) in results.items()]
    published = [fraction(PUBLISHED_DCD.get(column)) for column in columns]
    rows.insert(list(results).index("Matmat") + 1, ["Matmat, DCD as published", *published])
    yield Table("accuracy", ["Set", *(f"`{column}`" for column in columns)], rows)


def intervals(bench: Bench) -> Iterator[Table]:
    runs: dict[str, Words] = {}
    for name, simulation, truth, flags in [
        ("Learning", "--learning --students 1000 --answers-per-student 200", "path", "--forward"),
        ("Constant", "", "proficiency", "--label-shares 0.1"),
    ]:
        course = bench.simulate(simulation)
        runs[name] = [
            *file_flags(course, ["responses", "concepts"]),
            *file_flags(course / "truth", ["labels"]),
            *["--true-proficiency", str(course / "truth" / f"{truth}.csv")],
            *["--folds", "1", *flags.split()],
        ]
    yield Table(
        "intervals",
        ["Ability", "`proficiency_rmse`", "`coverage`"],
        [
            [name, fraction(row["proficiency_rmse"]), percent(row["coverage"])]
            for name, (row,) in bench.evaluate(runs).items()
        ],
    )


def rivals(bench: Bench) -> Iterator[Table]:
    flags = f"--folds 1 --models {','.join(RIVALS)} --label-shares"
    results = bench.evaluate(
        {name: bench.on_set(name, f"{flags} {share}") for name, share in LABEL_SHARES.items()}
    )
    rows = {model: [f"`{model}`"] for model in RIVALS}
    for of_set in results.values():
        for row in of_set:
            rows[row["model"]].append(" / ".join(fractions(row, "auc", "doa_held_out")))
    yield Table("rivals", ["Model", *results], list(rows.values()))


def ablations(bench: Bench) -> Iterator[Table]:
    flags = f"--folds 1 --label-shares 0.1 --ablations {','.join(ABLATIONS)}"
    results = bench.evaluate({name: bench.on_set(name, flags) for name in ["ASSIST09", "Matmat"]})
    rows = {ablation: [f"`{ablation}`"] for ablation in ABLATIONS}
    for whole, *ablated in results.values():
        for row in ablated:
            changes = (fraction(row[column] - whole[column]) for column in ["auc", "hr1"])
            rows[row["ablation"]].append(" / ".join(changes))
    yield Table("ablations", ["Ablation", *results], list(rows.values()))


def adaptive(bench: Bench) -> Iterator[Table]:
    (rows,) = bench.evaluate({"": bench.on_set("Math1", "--adaptive --lengths 3,8")}).values()
    auc = {(row["length"], row["selection"]): fraction(row["auc_reserved"]) for row in rows}
    yield Table(
        "adaptive",
        ["Length", "Adaptive", "Best fixed order", "Random"],
        [
            [str(length), *(auc[length, way] for way in ["adaptive", "fixed", "random"])]
            for length in [3, 8]
        ],
    )
