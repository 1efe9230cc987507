"""The package as it is installed, and the code in its manual."""

import importlib.metadata
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import run

CHECKOUT = Path(__file__).parents[3]

WITHOUT_PANDAS = """
import csv, sys
sys.modules["pandas"] = sys.modules["numpy"] = None
import cogd
course = cogd.Client().course("trained")
report = course.import_responses(csv.DictReader(open("maths/responses.csv")))
rows = course.proficiency("student-0001")
print(report.accepted, type(rows).__name__, rows[0]["proficiency"])
"""


def test_it_has_the_programs_version_types_and_a_stub_for_each_proto():
    assert importlib.metadata.version("cogd") in run("cogd", "--version")
    files = {str(path) for path in importlib.metadata.files("cogd")}
    protos = [path.stem for path in CHECKOUT.glob("proto/cogd/v1/*.proto")]
    assert {f"cogd/v1/{name}_pb2_grpc.pyi" for name in protos} | {"cogd/py.typed"} <= files
    # Other packages own google.rpc and grpc.health.
    assert all(name.startswith(("cogd/", "cogd-")) for name in files)


@pytest.mark.parametrize("installed_by", ["dev", "pip"])
def test_without_pandas_it_gives_records(trained, server, maths, installed_by):
    python, variables = sys.executable, os.environ
    if installed_by == "pip":
        if "COGD_PYTHON_VENV" not in os.environ:
            pytest.skip("COGD_PYTHON_VENV names no virtual environment that has the package")
        python, variables = Path(os.environ["COGD_PYTHON_VENV"], "bin/python"), {}
    variables = {**variables, "COGD_SERVER": server.address}
    printed = run(python, "-c", WITHOUT_PANDAS, cwd=maths.parent, env=variables)
    assert printed == f"0 list {trained.proficiency('student-0001').proficiency[0]}\n"


def test_the_manuals_code_runs_and_its_first_ten_lines_give_a_diagnosis(
    server, maths, monkeypatch, capsys
):
    manual = (CHECKOUT / "docs/python.md").read_text()
    first, *others = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(maths.parent)
    monkeypatch.setenv("COGD_SERVER", server.address)
    names = {}
    exec(first, names)
    assert len(first.splitlines()) <= 10
    assert re.search(r"arithmetic( +0\.\d+){3}", capsys.readouterr().out)
    for block in others:
        if "load_encoder" not in block:
            exec(block, names)
