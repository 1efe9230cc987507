"""Measures the tables of docs/figures.md, and prints them as Markdown."""

import argparse
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from . import exams, held_out, labels, page, practice, service, training
from .bench import Bench, MissingDataError, output_of
from .tables import Table

ROOT = Path(__file__).resolve().parents[3]
PAGE = "docs/figures.md"

SECTIONS: dict[str, Callable[[Bench], Iterator[Table]]] = {
    section.__name__: section
    for section in [
        held_out.accuracy,
        held_out.intervals,
        held_out.rivals,
        held_out.ablations,
        practice.live,
        practice.forward,
        labels.inferred,
        training.encoder,
        labels.labelling,
        exams.exams,
        held_out.adaptive,
        practice.curriculum,
        training.training,
        service.serving,
        service.http,
        service.ingestion,
    ]
}


def checked_out_commit() -> str:
    git = ["git", "-C", str(ROOT)]
    changes = output_of([*git, "status", "--porcelain", "--", ":!*.md"])
    return output_of([*git, "rev-parse", "--short", "HEAD"]).strip() + ("-dirty" if changes else "")


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).resolve()

    parser = argparse.ArgumentParser(prog="./dev figures", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"by default all: {', '.join(SECTIONS)}")
    add("--write", action="store_true", help=f"also put each table into {PAGE} at once")
    add("--program", type=path, required=True, help="a cogd, with the benchmarks beside it")
    add("--commit", help="the commit of that program; by default the checkout's")
    add("--old-program", type=path, help="release 0.2.0's cogd, which adds a row on warm jobs")
    add("--encoder", type=path, required=True, help="the default encoder's folder, filled if new")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    for program in (options.program, options.old_program):
        if program and not program.is_file():
            parser.error(f"there is no program {program}")
    return options


def measure(name: str, bench: Bench, commit: str, writes: bool) -> str:
    """Returns how the section ended."""
    try:
        for table in SECTIONS[name](bench):
            print(f"## {table.name}\n\n{table.markdown()}", flush=True)
            if writes:
                page.write_table(ROOT / PAGE, table, commit)
    except MissingDataError as error:
        return f"skipped, since {error}"
    except subprocess.CalledProcessError as error:
        print(error, error.stderr, sep="\n", file=sys.stderr)
        return "failed"
    except Exception:
        traceback.print_exc()
        return "failed"
    return "measured"


def main() -> None:
    options = parse_options()
    data = ROOT / os.environ.get("COGD_DATA", "../shared/data")
    # They would change the settings, or send a server to another database.
    for variable in [each for each in os.environ if each.startswith("COGD_")]:
        del os.environ[variable]
    os.environ["COGD_DATA"] = str(data)

    commit = options.commit or checked_out_commit()
    print(page.machine_table([commit]).markdown(), flush=True)
    failed = []
    for name in options.sections or SECTIONS:
        start = time.monotonic()
        with TemporaryDirectory() as work:
            Path(work).chmod(0o755)  # Under root, Postgres runs as nobody.
            bench = Bench(options.program, options.old_program, data, options.encoder, Path(work))
            outcome = measure(name, bench, commit, options.write)
        print(f"{name}: {outcome} ({time.monotonic() - start:.0f} s)", file=sys.stderr)
        if outcome == "failed":
            failed.append(name)
    if failed:
        sys.exit(f"These sections failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
