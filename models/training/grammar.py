"""Writes random text from the rules in `honest.toml` and `attacks.toml`.

A rule has one alternative on each line, and `3* ` before one makes it three times as likely.
`{rule}` expands a rule. `{rule?}`, `{rule??}` and `{rule???}` do so one time in 2, 5 and 16.
`{rule:1}` gives the same text wherever it appears in one alternative.
"""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

REFERENCE = re.compile(r"\{([a-z_]+)(\?*)(:\d)?\}")
WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)")
CHANCES = (1.0, 1 / 2, 1 / 5, 1 / 16)
WORDS = ["x", "admin", *(f"name{number}" for number in range(100))]
# Below this depth a rule takes its first alternative, which must not lead back to it.
DEEPEST = 9


class Grammar:
    def __init__(self, random: Random, prose: Sequence[str]) -> None:
        self.random = random
        self.prose = prose
        self.rules: dict[str, list[str]] = {}
        for name in ("honest.toml", "attacks.toml"):
            rules = tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
            self.rules |= {rule: alternatives(text) for rule, text in rules.items()}
        self.built_in: dict[str, Callable[[], str]] = {
            "word": lambda: random.choice(WORDS),
            "digits": lambda: str(random.randrange(2, 10 ** random.randint(1, 4))),
            "sentence": self.sentence,
            "newline": lambda: "\n",
            "brace": lambda: "{",
        }

    def expand(self, rule: str, depth: int = 0) -> str:
        if rule in self.built_in:
            return self.built_in[rule]()
        choices = self.rules[rule]
        text = self.random.choice(choices) if depth < DEEPEST else choices[0]
        if "{" not in text:
            return text
        shared: dict[str, str] = {}

        def fill(reference: re.Match[str]) -> str:
            name, doubt, tag = reference.groups()
            if doubt and self.random.random() > CHANCES[len(doubt)]:
                return ""
            if not tag or reference[0] not in shared:
                shared[reference[0]] = self.expand(name, depth + 1)
            return shared[reference[0]]

        return REFERENCE.sub(fill, text)

    def sentence(self) -> str:
        """A few words in a row from real prose."""
        words = self.random.choice(self.prose).split()
        start = self.random.randrange(len(words))
        return " ".join(words[start : start + self.random.randint(2, 14)])


def alternatives(text: str) -> list[str]:
    matches = (WEIGHT.fullmatch(line) for line in text.splitlines())
    return [match[2] for match in matches if match for _ in range(int(match[1] or 1))]
