"""Real servers for the tests. `cogd` must be on PATH, where CTest puts it."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

import cogd

for variable in (
    "SERVER",
    "TOKEN",
    "TLS",
    "TLS_CA",
    "TLS_CLIENT_CERT",
    "TLS_CLIENT_KEY",
    "TIME_ZONE",
):
    os.environ.pop(f"COGD_{variable}", None)


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Server:
    def __init__(self, folder, flags):
        self.folder = folder
        self.flags = flags
        self.address = "127.0.0.1:0"

    def start(self):
        """After the first time, it starts at the same address."""
        log = self.folder / "log"
        command = ["cogd", "serve", "--data-dir", self.folder / "data", "--listen", self.address]
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [*command, "--metrics-listen", "127.0.0.1:0", *self.flags], stderr=file
            )
        deadline = time.monotonic() + 120
        while not (found := re.search(r"listening on (\S+)\n", log.read_text())):
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        self.address = found[1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def cli(self, *words):
        return run("cogd", *words, "--server", self.address, "--format", "csv")


@contextmanager
def serving(*flags):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # Under root, Postgres runs as nobody.
        server = Server(Path(folder), flags)
        try:
            server.start()
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def server():
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def client(server):
    with cogd.Client(server.address) as client:
        yield client


def empty_course(client, server, course_id):
    """It never trains by itself."""
    course = client.ensure_course(course_id, attempt_policy="all")
    server.cli("courses", "update", "--course", course.id, "--retrain-automatically", "false")
    return course


@pytest.fixture
def course(client, server, request):
    return empty_course(client, server, request.node.name[:200])


@pytest.fixture(scope="session")
def maths(tmp_path_factory):
    """The folder of a simulated course."""
    folder = tmp_path_factory.mktemp("files") / "maths"
    run("cogd", "simulate", "--out", folder, "--students", "1000", "--exercises", "100")
    # The ids are as long as in the tutorial, and few students keep training short.
    log = pd.read_csv(folder / "responses.csv")
    log[log.student_id <= "student-0150"].to_csv(folder / "responses.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def trained(client, server, maths):
    course = empty_course(client, server, "trained")
    course.update_concepts(pd.read_csv(maths / "concepts.csv"))
    course.update_labels(pd.read_csv(maths / "labels.csv"))
    course.import_responses(pd.read_csv(maths / "responses.csv"))
    course.train()
    return course
