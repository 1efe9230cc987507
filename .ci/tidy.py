"""Runs clang-tidy on the C++ files that standard input lists. `./dev tidy` calls this.

Most of clang-tidy's time goes to headers and their templates. So the files that the build compiles
as one unit are checked as one, and the libraries' headers are precompiled. The files are joined
rather than included, because several checks look only at the main file.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build/lint"
UNITS = BUILD / "units"

# A change of macros makes readability-duplicate-include forget the previous file's includes.
SEPARATOR = "#undef COGD_NEXT_FILE\n"

# The libraries whose headers are precompiled, along with the standard ones.
LIBRARIES = {
    "networks": "Eigen/Core|torch/(types|utils)",
    "model": "Eigen/Core|gmock",
    "service": "Eigen/Core|gmock|absl|google|grpc|pqxx",
}


@dataclass
class Unit:
    path: Path
    sources: list[Path]
    command: str

    def libraries(self) -> str:
        if any(re.search("<torch/|model/networks/tensor", s.read_text()) for s in self.sources):
            return "networks"
        folders = ROOT / "model", ROOT / "tests/model"
        is_model = all(any(map(source.is_relative_to, folders)) for source in self.sources)
        return "model" if is_model else "service"

    def place_of(self, line: int) -> str:
        """The file and line that a line of the joined text came from."""
        for source in self.sources:
            count = (source.read_text() + SEPARATOR).count("\n")
            if line <= count:
                break
            line -= count
        return f"{source}:{line}"


def write_units(wanted: set[Path]) -> list[Unit]:
    """Joins the files as the build does, and writes a compilation database of the results."""
    shutil.rmtree(UNITS, ignore_errors=True)
    (UNITS / "tests").mkdir(parents=True)
    shutil.copy(ROOT / ".clang-tidy", UNITS)
    shutil.copy(ROOT / "tests/.clang-tidy", UNITS / "tests")

    units = []
    left = set(wanted)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        members = [file]
        if file.parent.name == "Unity":
            members = map(Path, re.findall('#include "(.*)"', file.read_text()))
        sources = [source for source in map(Path.resolve, members) if source in left]
        if not sources:
            continue
        left -= set(sources)
        path = UNITS / sources[0].relative_to(ROOT)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(source.read_text() + SEPARATOR for source in sources))
        command = re.sub(r" --param=\S+", "", entry["command"])  # Only GCC knows these.
        units.append(Unit(path, sources, command.replace(str(file), str(path))))
    if left:
        sys.exit(f"no target compiles {', '.join(map(str, sorted(left)))}")

    database = [{"directory": str(BUILD), "file": str(u.path), "command": u.command} for u in units]
    (UNITS / "compile_commands.json").write_text(json.dumps(database))
    return units


def precompile(libraries: str, toolchain: str, flags: list[str]) -> None:
    pattern = f"^#include <([a-z_]+>|{LIBRARIES[libraries]})"
    search = ["git", "grep", "--untracked", "-hE", pattern, "*.cc", "*.h"]
    includes = set(subprocess.check_output(search, text=True).splitlines(keepends=True))
    header = UNITS / f"{libraries}.h"
    header.write_text("".join(sorted(includes)))
    command = ["clang++-22", "-x", "c++-header", header, "-o", f"{header}.pch", *flags]
    command += ["-fpch-instantiate-templates", "-std=c++20", f"--gcc-toolchain={toolchain}"]
    command += ["-DNDEBUG", "-DEIGEN_DONT_PARALLELIZE"]
    command += [f"-isystem{toolchain}/include/{f}" for f in ("eigen3", "torch/csrc/api/include")]
    subprocess.run(command, check=True)


def check(unit: Unit, flags: list[str]) -> bool:
    flags = [*flags, "-Wreserved-identifier", "-include-pch", UNITS / f"{unit.libraries()}.h.pch"]
    command = [
        "clang-tidy",
        "-p",
        UNITS,
        "--quiet",
        *(f"--extra-arg={f}" for f in flags),
        unit.path,
    ]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        place = re.escape(str(unit.path)) + r":(\d+)"
        report = re.sub(place, lambda match: unit.place_of(int(match[1])), result.stdout)
        # The margin of the quoted code has the joined text's line numbers.
        print(re.sub(r"(?m)^[ \d]+\|", "  |", report), flush=True)
    return result.returncode == 0


def uses_its_names(source: Path) -> bool:
    """In a joined unit, clang-tidy would accept a `using` that only another file needs."""
    code = re.sub("(?m)^#include.*|(^| )// .*", "", source.read_text())
    is_clean = True
    for match in re.finditer(r"(?m)^(?:using [\w:]+::(\w+)|namespace (\w+) = .*);", code):
        name = match[1] or match[2]
        if not re.search(rf"(?<!\w)(?<!::){name}\b", code[match.end() :]):
            line = code.count("\n", 0, match.start()) + 1
            print(f"{source}:{line}: error: '{name}' is declared but unused in this file")
            is_clean = False
    return is_clean


def avoids_c_forms(source: Path) -> bool:
    headers = (
        "assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|"
        "stdalign|stdarg|stdbool|stddef|stdint|stdio|stdlib|string|tgmath|time|uchar|wchar|wctype"
    )
    pattern = rf"(?m)^#include <({headers})\.h>|^[^/\n]*\btypedef\b"
    code = source.read_text()
    matches = list(re.finditer(pattern, code))
    for match in matches:
        line = code.count("\n", 0, match.start()) + 1
        print(f"{source}:{line}: error: use the C++ form of '{match[0].strip()}'")
    return not matches


def main(toolchain: str) -> int:
    files = [ROOT / line for line in sys.stdin.read().splitlines() if line.endswith((".cc", ".h"))]
    sources = {file for file in files if file.suffix == ".cc"}
    if not sources:
        sys.exit("there is no C++ file to check")
    units = sorted(write_units(sources), key=lambda unit: -unit.path.stat().st_size)
    # The toolchain's own compiler knows the last folder, so CMake leaves it out of the commands.
    flags = ["-O2", "-fopenmp", "-fPIC", "-fno-fast-math", f"-isystem{toolchain}/include"]
    results = [uses_its_names(source) for source in sorted(sources)]
    results += map(avoids_c_forms, files)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        kinds = {unit.libraries() for unit in units}
        list(pool.map(lambda libraries: precompile(libraries, toolchain, flags), kinds))
        results += pool.map(lambda unit: check(unit, flags), units)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
