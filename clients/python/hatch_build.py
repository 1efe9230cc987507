"""Generates the package `cogd.v1` from the protos, and requires the libraries that it needs."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

STUBS = "src/cogd/v1"


@contextmanager
def generated_stubs(root: Path) -> Iterator[Path]:
    if (root / "PKG-INFO").exists():  # A source archive has the stubs instead of the protos.
        yield root / STUBS
        return
    protos = root.parents[1] / "proto"
    with TemporaryDirectory() as out:
        kinds = [f"--{kind}_out={out}" for kind in ("python", "pyi", "grpc_python")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"--proto_path={protos}"]
        files = sorted(protos.glob("cogd/v1/*.proto"))
        subprocess.run([*protoc, *kinds, f"--mypy_grpc_out=quiet:{out}", *files], check=True)
        stubs = Path(out, "cogd/v1")
        (stubs / "__init__.py").touch()
        yield stubs


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        with generated_stubs(Path(self.root)) as stubs:
            code = "".join(path.read_text("utf-8") for path in stubs.glob("*.py"))
        # The stubs refuse to load under anything older than these.
        (grpc,) = set(re.findall(r"GRPC_GENERATED_VERSION = '(.+)'", code))
        (protobuf,) = set(re.findall(r"# Protobuf Python Version: (.+)", code))
        metadata["dependencies"] = [
            f"grpcio>={grpc}",
            f"protobuf>={protobuf}",
            *self.config["dependencies"],
        ]


class Stubs(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.cleanup = ExitStack()
        stubs = self.cleanup.enter_context(generated_stubs(Path(self.root)))
        if version == "editable":
            shutil.copytree(stubs, Path(self.root, STUBS), dirs_exist_ok=True)
        else:
            build_data["force_include"][str(stubs)] = STUBS

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.cleanup.close()
