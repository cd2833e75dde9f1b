"""The command line: `python -m training default DATA`, run in `models/`."""

import argparse
import json
import subprocess
from pathlib import Path

import torch

from . import applications, export, networks, sources
from .corpus import FAMILIES, Generator
from .dataset import Examples, Tokenizer, distinct
from .fit import Validation, fit
from .padding import padded_rows
from .sources import Row, Sources

MODELS = Path(__file__).resolve().parent.parent
PACKAGES = MODELS.parent / "target" / "training-packages"

# The candidates never see these families, which shows how each copes with new attacks.
HELD_OUT_FAMILIES = ["command", "file", "expression"]
CANDIDATES = 3
EPOCHS = 6
FINAL_EPOCHS = 4
# Each epoch gets this many new rounds of generated text. A round is about 20 texts.
ROUNDS = 12_000
PAPER_EPOCHS = 8


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training")
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("default", "paper"):
        command = commands.add_parser(name, help=f"train {name}.onnx")
        command.add_argument("data", type=Path, help="the folder that holds train.jsonl")
        command.add_argument("--seed", type=int, default=1)
    constant = commands.add_parser("constant", help="write a model that gives one score to all")
    constant.add_argument("score", type=float)
    constant.add_argument("output", type=Path)
    commands.add_parser("test-packages", help="print the SQL of the test packages as JSON Lines")
    arguments = parser.parse_args()

    # One thread makes a run repeatable, and these networks gain little from more.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    match arguments.command:
        case "constant":
            network = networks.Constant(arguments.score)
            export.write_model(network, MODELS / "default.toml", arguments.output)
        case "test-packages":
            for text in applications.queries("test", PACKAGES):
                print(json.dumps({"text": text, "label": 0}))
        case name:
            train(name, arguments.data, arguments.seed)


def train(name: str, data: Path, seed: int) -> None:
    tokenizer = Tokenizer(build_example("tokenize"), MODELS / f"{name}.toml")
    training, validation = sources.load(data, PACKAGES)
    recipe = train_default if name == "default" else train_paper
    network = recipe(tokenizer, training, validation, seed)
    export.write_model(network, tokenizer.vocabulary, MODELS / f"{name}.onnx")
    export.write_scores(network, tokenizer, name, MODELS / "scores.jsonl")


def train_default(
    tokenizer: Tokenizer, training: Sources, validation: Sources, seed: int
) -> torch.nn.Module:
    """Trains candidates, picks one on validation, and finishes it on what was held out as well."""

    witnesses = build_example("witnesses")

    def generate(generator: Generator, rounds: int) -> list[Row]:
        return [*generator.rows(rounds), *generator.witnesses(witnesses, rounds)]

    def epochs(count: int, sources: Sources, families: list[str], seed: int) -> list[Examples]:
        generator = Generator(sources, families, seed)
        return [
            distinct(tokenizer, sources.rows, generate(generator, ROUNDS)) for _ in range(count)
        ]

    new_attacks = Generator(validation, HELD_OUT_FAMILIES, seed + 1).rows(300)
    check = Validation(
        tokenizer,
        [
            *validation.rows,
            *generate(Generator(validation, [*FAMILIES], seed + 2), 1000),
            *(Row(row.text, 1, "held-out families") for row in new_attacks if row.label),
        ],
    )
    families = [family for family in FAMILIES if family not in HELD_OUT_FAMILIES]
    examples = epochs(EPOCHS, training, families, seed)
    candidates = {}
    for number in range(CANDIDATES):
        print(f"candidate {number + 1}")
        torch.manual_seed(seed * CANDIDATES + number)
        network = networks.Default(tokenizer.size())
        fit(network, examples, rate=4e-3)
        candidates[check.error(network)] = network

    print("finishing the best candidate")
    best = candidates[min(candidates)]
    everything = sources.describe(training.rows + validation.rows)
    fit(best, epochs(FINAL_EPOCHS, everything, [*FAMILIES], seed + 3), rate=2e-3)
    harden(best, tokenizer, Generator(everything, [*FAMILIES], seed + 4), witnesses)
    return best


def harden(
    network: torch.nn.Module, tokenizer: Tokenizer, generator: Generator, witnesses: Path
) -> None:
    """Adds the hardest examples last: short attacks that are split up or lost in padding."""
    print("hardening against padding")
    torch.manual_seed(generator.random.getrandbits(32))
    epochs = []
    for _ in range(FINAL_EPOCHS):
        rows = [
            *generator.rows(ROUNDS),
            *generator.witnesses(witnesses, ROUNDS),
            *padded_rows(generator, 2 * ROUNDS),
        ]
        epochs.append(distinct(tokenizer, generator.sources.rows, rows))
    fit(network, epochs, rate=2e-3)


def train_paper(
    tokenizer: Tokenizer, training: Sources, validation: Sources, seed: int
) -> torch.nn.Module:
    """Like the paper, uses labelled public data and nothing else."""
    torch.manual_seed(seed)
    network = networks.Paper(tokenizer.size())
    rows = [row for row in training.rows if row.source in sources.LABELLED_SOURCES]
    fit(network, [distinct(tokenizer, rows, [])] * PAPER_EPOCHS, rate=1e-3)
    Validation(tokenizer, validation.rows).error(network)
    return network


def build_example(name: str) -> Path:
    """Builds one of the crate's examples, and gives the path of the program."""
    command = ["cargo", "build", "--locked", "--message-format=json", "--example", name]
    messages = map(json.loads, subprocess.check_output(command, cwd=MODELS).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


if __name__ == "__main__":
    main()
