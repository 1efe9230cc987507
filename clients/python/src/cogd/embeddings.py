"""Adds an `embedding` column to an exercises file and a concepts file, for cogd to read."""

import argparse
import csv
import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from cogd.cells import to_text
from cogd.columns import Columns, Table, is_frame
from cogd.errors import Error
from cogd.results import Record

if TYPE_CHECKING:
    from pandas import DataFrame

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"

Encoder = Callable[[list[str]], Iterable[Iterable[float]]]


def load_encoder(model: str = DEFAULT_MODEL) -> Encoder:
    """`model` is a folder, or a name that sentence-transformers downloads on first use."""
    # The import takes seconds, which --help and a mistyped path should not wait for.
    try:
        library = importlib.import_module("sentence_transformers")
    except ModuleNotFoundError as error:
        command = 'pip install "./clients/python[embeddings]"'
        raise Error(f"{error}; in cogd's checkout, run: {command}") from None
    loaded = library.SentenceTransformer(model)
    return lambda texts: loaded.encode(texts, normalize_embeddings=True)


def _text_rows(given: Table, required: str, *optional: str) -> list[dict[str, str]]:
    table = Columns(given, [required], optional)
    texts = {name: table.read(name, to_text, "") for name in (required, *optional)}
    return [{name: column[row] for name, column in texts.items()} for row in table.all_good()]


def _exercise_texts(exercises: "DataFrame | list[Record]") -> list[str]:
    return [row["text"] for row in _text_rows(exercises, "text")]


def _concept_texts(concepts: "DataFrame | list[Record]") -> list[str]:
    """A concept's name and description, then its parent's name, which tells namesakes apart."""
    rows = _text_rows(concepts, "concept_id", "parent_id", "name", "description")
    names = {row["concept_id"]: row["name"] for row in rows}
    texts = []
    for row in rows:
        own = [part for part in (row["name"], row["description"]) if part]
        parent = names.get(row["parent_id"])
        texts.append(". ".join([*own, parent] if own and parent else own).replace("_", " "))
    return texts


def _with_embeddings(table: Any, texts: list[str], encode: Encoder) -> Any:
    vectors: Any = [
        [round(float(value), 4) for value in vector] if text.strip() else None
        for text, vector in zip(texts, encode(texts), strict=True)
    ]
    if is_frame(table):
        return table.assign(embedding=vectors)
    return [{**row, "embedding": vector} for row, vector in zip(table, vectors, strict=True)]


@overload
def embed_exercises(exercises: list[Record], encode: Encoder) -> list[Record]: ...
@overload
def embed_exercises(exercises: "DataFrame", encode: Encoder) -> "DataFrame": ...
def embed_exercises(exercises: Any, encode: Encoder) -> Any:
    """Returns a copy with a column `embedding`, which is blank where there is no text."""
    return _with_embeddings(exercises, _exercise_texts(exercises), encode)


@overload
def embed_concepts(concepts: list[Record], encode: Encoder) -> list[Record]: ...
@overload
def embed_concepts(concepts: "DataFrame", encode: Encoder) -> "DataFrame": ...
def embed_concepts(concepts: Any, encode: Encoder) -> Any:
    """The same for concepts, from their names and descriptions."""
    return _with_embeddings(concepts, _concept_texts(concepts), encode)


def _read_file(path: Path, texts_of: Callable[[list[Record]], list[str]]) -> list[Record]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows: list[Record] = list(csv.DictReader(file, restval=""))
        if long := [number for number, row in enumerate(rows) if None in row]:
            raise ValueError(f"row {long[0]} has more cells than the header")
        if not texts_of(rows):
            raise ValueError("there are no rows")
    except (ValueError, csv.Error) as error:
        raise Error(f"{path}: {error}") from None
    return rows


def _write_file(path: Path, rows: list[Record]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        for row in rows:
            numbers = " ".join(f"{value:.4f}" for value in row["embedding"] or ())
            writer.writerow(row | {"embedding": numbers})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cogd.embeddings", description=__doc__)
    parser.add_argument("--exercises", type=Path, required=True, help="a file with a text column")
    parser.add_argument("--concepts", type=Path, required=True, help="a file with a name column")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the two new files")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name or a folder")
    args = parser.parse_args()

    try:
        exercises = _read_file(args.exercises, _exercise_texts)
        concepts = _read_file(args.concepts, _concept_texts)
        args.out.mkdir(parents=True, exist_ok=True)
        encode = load_encoder(args.model)
        _write_file(args.out / "exercises.csv", embed_exercises(exercises, encode))
        _write_file(args.out / "concepts.csv", embed_concepts(concepts, encode))
    except (Error, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
