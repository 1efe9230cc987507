"""Times every feature through the command line, gRPC, HTTP and Python."""

import argparse
import itertools
import logging
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import interfaces
from costs import COMMAND_LINE, OTHER_RELEASE, PYTHON, Cost, measure, print_costs
from course_files import CourseFiles
from jobs import filling, jobs

import cogd
from server import Server, serving

SIMULATED = {
    "small": "--students 200 --exercises 200 --answers-per-student 40 --label-share 0.5",
    "large": "--learning --students 2000 --exercises 5000 --concepts 48 --answers-per-student 75 "
    "--label-share 0.5",
}
ROUNDS = 3  # A job's cost is the least of these. A long job has fewer.
LONG_SECONDS = 1
LIMIT_SECONDS = 900

Ways = dict[str, tuple[Server, interfaces.Interface]]

course_numbers = itertools.count()


def make_course(server: Server, commands: list[list[str]]) -> str:
    course_id = f"course-{next(course_numbers)}"
    for words in (["courses", "create", "--retrain-automatically", "false"], *commands):
        server.run(course_id, words)
    return course_id


def time_job(
    files: CourseFiles, number: int, ways: Ways, trained: dict[Server, str], turns: Iterator[int]
) -> dict[str, Cost]:
    rounds: dict[str, list[Cost]] = {name: [] for name in ways}
    for _, (name, (server, interface)) in itertools.product(range(ROUNDS), ways.items()):
        if name not in rounds or sum(each.server_cpu for each in rounds[name]) > LONG_SECONDS:
            continue
        job = jobs(files, next(turns))[number]
        is_new = job.new_course is not None
        course_id = make_course(server, job.new_course or []) if is_new else trained[server]
        if (work := interface(job, course_id)) is None:
            del rounds[name]
            continue
        if is_new or not rounds[name]:
            server.await_idle(3)
        try:
            rounds[name].append(measure(work, server))
        except subprocess.SubprocessError as error:
            if name != OTHER_RELEASE:
                raise
            print(f"  the other release cannot: {complaint(error)}", file=sys.stderr)
            del rounds[name]
    return {name: Cost(*map(min, zip(*costs, strict=True))) for name, costs in rounds.items()}


def time_course(files: CourseFiles, ways: Ways, wanted: str) -> Iterator[tuple[str, str, Cost]]:
    print(f"{files.name}: importing and training", file=sys.stderr)
    servers = dict.fromkeys(server for server, _ in ways.values())
    trained = {server: make_course(server, filling(files)) for server in servers}
    for server in servers:
        server.await_idle(30)
    for number, job in enumerate(jobs(files, 1)):
        if re.search(wanted, job.name):
            print(f"{files.name}: {job.name}", file=sys.stderr)
            for name, cost in time_job(files, number, ways, trained, itertools.count(1)).items():
                yield job.name, name, cost


def time_starts(server: Server) -> None:
    commands = {
        "the command line": [server.program, "--version"],
        "Python with cogd": [sys.executable, "-c", "import cogd"],
        "Python with cogd and pandas": [sys.executable, "-c", "import cogd, pandas"],
    }
    print("\nCPU seconds to start. Jobs include the command line's start, but not Python's.")
    for name, words in commands.items():
        start = partial(subprocess.run, words, stdout=subprocess.DEVNULL, check=True)
        print(f"{min(measure(start, server).client_cpu for _ in range(ROUNDS)):.3f} {name}")


def complaint(error: subprocess.SubprocessError) -> str:
    return str(getattr(error, "stderr", None) or error).strip().splitlines()[-1]


def run(program: str, other: str | None, sources: list[Path], wanted: str) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        folder.chmod(0o755)  # Under root, Postgres runs as nobody.
        server = stack.enter_context(serving(program, folder / "server"))
        client = stack.enter_context(cogd.Client(server.address, timeout=120, retry_for=0))
        ways: Ways = {
            COMMAND_LINE: (server, interfaces.command_line(server)),
            "gRPC": (server, interfaces.grpc(client)),
            "HTTP": (server, interfaces.json_over_http(server)),
            PYTHON: (server, interfaces.python(client)),
        }
        if other:
            other_server = stack.enter_context(serving(other, folder / "other"))
            ways[OTHER_RELEASE] = (other_server, interfaces.command_line(other_server))
        if not sources:
            sources = [folder / name for name in SIMULATED]
            for source, flags in zip(sources, SIMULATED.values(), strict=True):
                subprocess.run([program, "simulate", "--out", source, *flags.split()], check=True)
        costs = {}
        try:
            for source in sources:
                files = CourseFiles(source.name, source, folder / f"{source.name}-files")
                for job, interface, cost in time_course(files, ways, wanted):
                    costs[files.name, job, interface] = cost
        finally:  # A run that is stopped prints what it has.
            if costs:
                print_costs(costs)
        time_starts(server)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench --interfaces", description=__doc__)
    parser.add_argument("other", nargs="?", help="another release's program, to run beside")
    parser.add_argument("--program", default="cogd", help="by default that of this build")
    parser.add_argument(
        "--course",
        type=Path,
        action="append",
        default=[],
        help="a folder of responses.csv, labels.csv and concepts.csv; by default two are simulated",
    )
    parser.add_argument("--jobs", default="", help="a pattern for the names of the jobs to run")
    args = parser.parse_args()

    # They could send a client to another server, or the server to another database.
    for name in [name for name in os.environ if name.startswith("COGD_")]:
        del os.environ[name]
    logging.getLogger("cogd").setLevel(logging.ERROR)
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"stopped after {LIMIT_SECONDS} seconds"))
    signal.alarm(LIMIT_SECONDS)
    try:
        run(args.program, args.other, args.course, args.jobs)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error} {complaint(error)}")


if __name__ == "__main__":
    main()
