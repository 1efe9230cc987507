"""A server on loopback, and what it and its Postgres have spent."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

COMMAND_SECONDS = 300
IDLE_SHARE = 0.05  # Of a core.


@dataclass(frozen=True)
class Server:
    program: str
    process_id: int
    address: str
    http_address: str

    def run(self, course_id: str, words: list[str]) -> None:
        subprocess.run(
            [self.program, *words, "--server", self.address, "--course", course_id],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            timeout=COMMAND_SECONDS,
            check=True,
        )

    def spent(self) -> tuple[float, int]:
        """The CPU seconds and the bytes written to files, also by processes that have ended."""
        seconds, written = 0.0, 0
        waiting = [self.process_id]
        while waiting:
            process_id = waiting.pop()
            folder = Path(f"/proc/{process_id}")
            with suppress(OSError):
                # This clock is that of clock_getcpuclockid. /proc counts only hundredths.
                seconds += time.clock_gettime(~process_id << 3 | 2)
                ticks_of_children = (folder / "stat").read_text().rpartition(")")[2].split()[13:15]
                seconds += sum(map(int, ticks_of_children)) / os.sysconf("SC_CLK_TCK")
                for children in folder.glob("task/*/children"):
                    with suppress(OSError):
                        waiting += map(int, children.read_text().split())
                written += int((folder / "io").read_text().split()[3])
        return seconds, written

    def await_idle(self, longest: float) -> None:
        """Keeps what follows a write, such as vacuuming, out of the next job's cost."""
        pause = 0.05
        for _ in range(int(longest / pause)):
            before, _ = self.spent()
            time.sleep(pause)
            if self.spent()[0] - before < IDLE_SHARE * pause:
                return


@contextmanager
def serving(program: str, folder: Path) -> Iterator[Server]:
    folder.mkdir()
    log = folder / "log"
    command = [program, "serve", "--data-dir", str(folder / "data")]
    for flag in ("--listen", "--http-listen", "--metrics-listen"):
        command += [flag, "127.0.0.1:0"]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            while not (grpc := re.search(r"listening on (\S+)\n", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(f"{program} did not start: {log.read_text()}")
                time.sleep(0.05)
            (http,) = re.findall(r"HTTP at http://(\S+)", log.read_text())
            yield Server(program, process.pid, grpc[1], http)
        finally:
            process.terminate()
