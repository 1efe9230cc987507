"""Measures a piece of work, and prints the costs with the worst gaps first."""

import resource
import time
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from server import Server

COMMAND_LINE, PYTHON, OTHER_RELEASE = "command line", "Python", "other release"


class Cost(NamedTuple):
    client_cpu: float
    server_cpu: float
    wall: float
    written_mb: float


def _client_seconds() -> float:
    """Of this process, and of the commands that it has waited for."""
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


def measure(work: Callable[[], object], server: Server) -> Cost:
    server_before, written_before = server.spent()
    start, client_before = time.perf_counter(), _client_seconds()
    work()
    client, wall = _client_seconds() - client_before, time.perf_counter() - start
    server_after, written_after = server.spent()
    return Cost(client, server_after - server_before, wall, (written_after - written_before) / 1e6)


def _print(title: str, table: pd.DataFrame) -> None:
    text = table.reset_index().to_string(index=False, float_format="{:.3f}".format)
    print(f"\n{title}\n{text}")


def print_costs(costs: dict[tuple[str, str, str], Cost]) -> None:
    """The keys are a course, a job and an interface."""
    index = pd.MultiIndex.from_tuples(list(costs), names=["course", "job", "interface"])
    table = pd.DataFrame(list(costs.values()), index=index)
    table["all_cpu"] = table.client_cpu + table.server_cpu

    ours = table.drop(index=OTHER_RELEASE, level="interface", errors="ignore")
    best = ours.all_cpu.groupby(["course", "job"]).transform("min")
    ours = ours.assign(gap=ours.all_cpu - best, times_best=ours.all_cpu / best)
    _print(
        "Seconds of each job, by the gap in all CPU to its best interface",
        ours.sort_values("gap", ascending=False),
    )
    for column, slower, quicker in (
        ("client_cpu", PYTHON, COMMAND_LINE),
        ("all_cpu", COMMAND_LINE, OTHER_RELEASE),
        ("written_mb", COMMAND_LINE, OTHER_RELEASE),
    ):
        both = table[column].unstack().reindex(columns=[slower, quicker]).dropna()
        both = both[both.max(axis="columns") > (1 if column == "written_mb" else 0)]
        if not both.empty:
            both["ratio"] = both[slower] / both[quicker]
            _print(f"{column}: {slower} / {quicker}", both.sort_values("ratio", ascending=False))
