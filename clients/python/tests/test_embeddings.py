"""What is embedded, and how it is written. A real model is too large to install for a test."""

import sys

import pandas as pd
import pytest

from cogd import embeddings

CONCEPTS = "concept_id,parent_id,name,description\n1,,Fractions,\n2,1,Adding_up,Like parts\n3,1,,\n"


def count_letters(texts):
    return [[len(text), text.count("a") / 3] for text in texts]


@pytest.fixture
def files(tmp_path, monkeypatch):
    (tmp_path / "e.csv").write_text('exercise_id,text\n007,"a, b"\n8, \n', encoding="utf-8-sig")
    (tmp_path / "c.csv").write_text(CONCEPTS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["", "--exercises=e.csv", "--concepts=c.csv", "--out=out"])
    return tmp_path


def test_a_concept_is_embedded_with_its_description_and_its_parents_name(files):
    seen = []
    concepts = pd.read_csv("c.csv")
    found = embeddings.embed_concepts(concepts, lambda texts: seen.extend(texts) or [[1]] * 3)
    assert seen == ["Fractions", "Adding up. Like parts. Fractions", ""]
    assert list(found.embedding) == [[1], [1], None]
    assert "embedding" not in concepts


def test_the_program_writes_files_that_the_command_line_imports(files, monkeypatch, server, course):
    monkeypatch.setattr(embeddings, "load_encoder", lambda _: count_letters)
    embeddings.main()
    assert (files / "out/exercises.csv").read_text() == (
        'exercise_id,text,embedding\n007,"a, b",4.0000 0.3333\n8, ,\n'
    )
    written = ["--exercises", "out/exercises.csv", "--concepts", "out/concepts.csv"]
    assert server.cli("import", "--course", course.id, *written).endswith("3,0,0,0,0,0,2\n")


def test_the_program_explains_a_missing_extra_and_bad_files(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SystemExit, match=r"pip install .*\[embeddings\]"):
        embeddings.main()
    for text, complaint in [
        ("exercise_id\n1\n", "the table has no column text"),
        ("exercise_id,text\n1,a, b\n", "row 0 has more cells"),
        ("exercise_id,text\n", "there are no rows"),
    ]:
        (files / "e.csv").write_text(text)
        with pytest.raises(SystemExit, match=f"e.csv: {complaint}"):
            embeddings.main()
