#!/usr/bin/env python3
"""Adds an `embedding` column to an exercises file and a concepts file, for cogd to read.

It needs `pip install sentence-transformers`, which downloads the model on first use.
"""

import argparse
import csv
import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

Row = dict[str, str]
Encoder = Callable[[list[str]], Iterable[Iterable[float]]]


def load_encoder(name: str) -> Encoder:
    # The import takes seconds, which --help and a mistyped path should not wait for.
    try:
        library = importlib.import_module("sentence_transformers")
    except ModuleNotFoundError:
        sys.exit("sentence-transformers is missing; run: pip install sentence-transformers")
    model = library.SentenceTransformer(name)
    return lambda texts: model.encode(texts, normalize_embeddings=True)


def read_rows(path: Path, required_column: str) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, restval=""))
    if not rows or required_column not in rows[0]:
        sys.exit(f"{path} needs a {required_column} column and at least one row")
    return rows


def concept_texts(concepts: list[Row]) -> list[str]:
    """A concept's name and description, then its parent's name, which tells namesakes apart."""
    names = {row["concept_id"]: row.get("name", "") for row in concepts}
    texts = []
    for row in concepts:
        own = [part for part in (row.get("name"), row.get("description")) if part]
        parent = names.get(row.get("parent_id", ""))
        texts.append(". ".join([*own, parent] if own and parent else own).replace("_", " "))
    return texts


def write_with_embeddings(path: Path, rows: list[Row], texts: list[str], encode: Encoder) -> None:
    for row, text, vector in zip(rows, texts, encode(texts), strict=True):
        row["embedding"] = " ".join(f"{value:.4f}" for value in vector) if text.strip() else ""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exercises", type=Path, required=True, help="a file with a text column")
    parser.add_argument("--concepts", type=Path, required=True, help="a file with a name column")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the two new files")
    parser.add_argument(
        "--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a name or a folder"
    )
    args = parser.parse_args()

    try:
        exercises = read_rows(args.exercises, "text")
        concepts = read_rows(args.concepts, "concept_id")
        args.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        sys.exit(str(error))
    encode = load_encoder(args.model)
    texts = [row["text"] for row in exercises]
    write_with_embeddings(args.out / "exercises.csv", exercises, texts, encode)
    write_with_embeddings(args.out / "concepts.csv", concepts, concept_texts(concepts), encode)


if __name__ == "__main__":
    main()
