"""A course on a server of its own."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from interfaces.server import Server, serving

from .bench import Bench, output_of
from .tables import Row


@dataclass(frozen=True)
class Course:
    server: Server
    id: str

    def run(self, *words: str | Path) -> str:
        where = ["--server", self.server.address, "--course", self.id]
        return output_of([self.server.program, *words, *where])

    def rows(self, *words: str) -> list[Row]:
        return list(json.loads(self.run(*words, "--format", "json")))

    def seconds(self, *words: str | Path) -> float:
        """Of a command, which starts once the server is at rest."""
        self.server.await_idle(30)
        start = time.perf_counter()
        self.run(*words)
        return time.perf_counter() - start


@contextmanager
def new_course(
    bench: Bench, program: Path | None = None, encoder: Path | None = None
) -> Iterator[Course]:
    with ExitStack() as stack:
        if encoder:
            os.environ["COGD_ENCODER"] = str(encoder)
            stack.callback(os.environ.pop, "COGD_ENCODER")
        folder = bench.new_folder() / "server"
        server = stack.enter_context(serving(str(program or bench.program), folder))
        course = Course(server, "course")
        course.run("courses", "create", "--retrain-automatically", "false")
        yield course
