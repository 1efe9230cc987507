"""Replaces the tables of the page. A comment above each has its name and its commit."""

import os
import re
from pathlib import Path

from .tables import Table

MACHINE = "machine"


def machine_table(commits: list[str]) -> Table:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    cores = str(len(os.sched_getaffinity(0)))
    return Table(
        MACHINE, ["Commit", "Processor", "Cores"], [[", ".join(commits), processor, cores]]
    )


def _replaced(text: str, table: Table, comment: str) -> str:
    pattern = rf"^<!-- {table.name}( \S+)? -->\n(\|.*\n)+"
    text, count = re.subn(pattern, lambda _: f"{comment}\n{table.markdown()}", text, flags=re.M)
    if count != 1:
        raise LookupError(f"the page needs one table under <!-- {table.name} -->")
    return text


def write_table(page: Path, table: Table, commit: str) -> None:
    """The page names every commit that one of its tables is from, so a mixture shows."""
    text = _replaced(page.read_text(), table, f"<!-- {table.name} {commit} -->")
    stamps = re.findall(r"^<!-- (\S+)(?: (\S+))? -->$", text, flags=re.M)
    commits = sorted({stamp or "unrecorded" for name, stamp in stamps if name != MACHINE})
    page.write_text(_replaced(text, machine_table(commits), f"<!-- {MACHINE} -->"))
