"""Reads the data that is not generated, and sets a part of it aside for validation."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from . import applications

LABELLED_SOURCES = {"paper-s", "httpparams"}
# Validation gets all of these sources, and one in this many rows of the labelled ones.
VALIDATION_SOURCES = {"spider2", "sql-eval"}
VALIDATION_STRIDE = 8

STATEMENT = re.compile(r"(select|insert|update|delete|create|alter|drop|with)\b", re.IGNORECASE)
# An attack with no padding, and with enough SQL in it to stand out when we add some.
PLAIN_ATTACK = re.compile(r"(?=.{20,400}$).{0,60}\b(?:select|and|or|where|waitfor|exec)\b.*")
# The middle of an input such as `1')) and sleep(5)--`.
ATTACK_BODY = re.compile(r"-?\d+%?['\"]?\)* ?((?:and|or|union|rlike|;).{8,300}?)(?:--|#)")


class Row(NamedTuple):
    text: str
    label: int
    source: str


@dataclass
class Sources:
    rows: list[Row]
    # What the generator builds on.
    queries: list[str]
    prose: list[str]
    attacks: list[str]
    attack_bodies: list[str]


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [Row(row["text"], row["label"], row["source"]) for row in map(json.loads, lines)]


def load(data: Path, cache: Path) -> tuple[Sources, Sources]:
    """The sources for training, and those for validation. No test file is opened."""
    labelled = read(data / "train.jsonl")
    Random(0).shuffle(labelled)
    cut = len(labelled) // VALIDATION_STRIDE
    training, validation = labelled[cut:], labelled[:cut]
    for row in read(data / "benign-sql-train.jsonl"):
        (validation if row.source in VALIDATION_SOURCES else training).append(row)
    for split, rows in (("training", training), ("validation", validation)):
        rows += [Row(text, 0, "applications") for text in applications.queries(split, cache)]
    return describe(training), describe(validation)


def describe(rows: list[Row]) -> Sources:
    honest = [row for row in rows if not row.label]
    attacks = [row.text for row in rows if row.label and PLAIN_ATTACK.fullmatch(row.text)]
    return Sources(
        rows=rows,
        queries=[
            row.text
            for row in honest
            if row.source not in LABELLED_SOURCES or STATEMENT.match(row.text)
            # The public sets are large and repeat themselves.
            for _ in range(1 if row.source in ("paper-s", "spider") else 4)
        ],
        prose=[row.text for row in honest if row.source == "paper-s" and is_prose(row.text)],
        attacks=attacks,
        attack_bodies=[match[1] for text in attacks if (match := ATTACK_BODY.fullmatch(text))],
    )


def is_prose(text: str) -> bool:
    return len(text) > 100 and " the " in text and not STATEMENT.match(text)
