"""How fast a server answers calls and stores answers."""

from collections.abc import Iterator

from .bench import Bench, aligned_rows, numbers_in
from .course import new_course
from .tables import Table, amount

# The benchmark's name of each call, and the page's.
CALLS = {
    "health check": "Health check",
    "Diagnose": "`Diagnose`",
    "SelectNextExercises, measure": "`SelectNextExercises`",
    "BatchGetProficiency": "`BatchGetProficiency`",
}
PROTOCOLS = {
    "gRPC": "gRPC",
    "HTTP, binary": "HTTP, binary",
    "HTTP, JSON, parsed by the clients": "HTTP, JSON",
}


def serving(bench: Bench) -> Iterator[Table]:
    output = bench.benchmark("service_benchmarks", "--learning")
    rates = {row["call"]: row for row in aligned_rows(output, "of_health")}
    columns = ["per_second", "p50_ms", "p99_ms"]
    yield Table(
        "calls",
        ["Call", "Calls a second", "p50, ms", "p99, ms"],
        [
            [title, *(amount(float(rates[call][column])) for column in columns)]
            for call, title in CALLS.items()
        ],
    )
    histories: dict[str, list[str]] = {}
    for row in aligned_rows(output, "stored"):
        histories.setdefault(row["call"], []).append(amount(float(row["alone_p50_ms"])))
    yield Table(
        "histories",
        ["Stored answers", "30", "1,000", "10,000"],
        [[title, *histories[call]] for call, title in CALLS.items() if call in histories],
    )


def http(bench: Bench) -> Iterator[Table]:
    output = bench.benchmark("service_benchmarks", "--http")
    rates = {row["protocol"]: row["per_second"] for row in aligned_rows(output, "protocol")}
    yield Table("http", list(PROTOCOLS.values()), [[amount(float(rates[p])) for p in PROTOCOLS]])


def ingestion(bench: Bench) -> Iterator[Table]:
    log = bench.simulate("--learning --students 5000 --answers-per-student 200") / "responses.csv"
    with new_course(bench) as course:
        seconds = course.seconds("import", "--responses", log)
    imported = (log.read_text().count("\n") - 1) / seconds
    output = bench.benchmark("service_benchmarks", "--writes")
    untrained, _, pgbench = numbers_in(
        output, "single answers: # a second with a p99 of # ms, pgbench #"
    )
    (trained,) = numbers_in(output, "to a trained course: # a second")
    if "with 0 failures" not in output:
        raise ValueError(f"some calls failed: {output}")
    rates = {
        "`cogd import`, a million answers with times": imported,
        "Single answers to an empty course": untrained,
        "Single answers to a trained course": trained,
        "Bare SQL inserts by `pgbench`": pgbench,
    }
    yield Table(
        "ingestion",
        ["Work", "Rows a second"],
        [[work, amount(rate)] for work, rate in rates.items()],
    )
