"""Finds the places in a query where a program might have spliced a value."""

import re
from dataclasses import dataclass
from typing import Literal

TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/|\#\ [^\n]*)
      | (?P<quoted>'(?:\\'(?=\ ?\w)|[^']|'')*'|"[^"]*"|`[^`]*`)
      | (?P<placeholder>\?|%s|%\(\w+\)s|\$\d+|(?<![:\w]):\w+)
      | (?P<number>\d+(?:\.\d+)?\b)
      | (?P<word>[\w.@]+)
      | (?P<symbol>\S)""",
    re.VERBOSE | re.DOTALL,
)
BEFORE_NAME = {"by", "from", "table", "select", "where", "into", "update", "exists", "join"}
BEFORE_COLUMN = {",", "(", "and", "set", "as"}
NOT_NAMES = {"distinct", "top", "not", "if", "case", "exists", "select", "set"}
BEFORE_VALUE = {"=", "<", ">", "(", ",", "like", "limit", "offset", "and", "between"}


@dataclass(frozen=True)
class Site:
    before: str
    after: str
    kind: Literal["quoted", "value", "name", "table"]
    # The quote that ends `before` and starts `after`, if there is one.
    quote: str = ""
    # How many brackets are open.
    depth: int = 0

    def fill(self, value: str) -> str:
        return self.before + value + self.after


def sites(query: str, any_name: bool = False) -> list[Site]:
    """The places, with the likelier ones listed more than once."""
    found = []
    depth = 0
    previous = ""
    for token in TOKEN.finditer(query):
        kind, text = token.lastgroup, token[0].lower()
        before, after = query[: token.start()], query[token.end() :]
        if kind == "quoted":
            quote = text[0]
            wildcard = "%" if text[-2] == "%" else ""
            site = Site(before + quote, wildcard + quote + after, "quoted", quote, depth)
            found += [site] * (4 if quote == "'" or previous == "=" else 1)
        elif kind in ("placeholder", "number") and previous in BEFORE_VALUE:
            found += [Site(before, after, "value", "", depth)] * (1 if previous in "(," else 2)
            found.append(Site(before + "'", "'" + after, "quoted", "'", depth))
        elif kind == "word" and previous in BEFORE_NAME and text not in NOT_NAMES:
            if previous not in ("by", "select", "where"):
                found += [Site(before, after, "table", "", depth)] * (2 if any_name else 1)
            elif not after.startswith("("):
                found.append(Site(before, after, "name", "", depth))
        elif kind == "word" and any_name and (text in ("asc", "desc") or previous in BEFORE_COLUMN):
            if text not in NOT_NAMES and not after.startswith("("):
                found.append(Site(before, after, "name", "", depth))
        elif text in "'\"`":
            return []  # With a quote unclosed, there is no telling what is inside one.
        depth = max(0, depth + (text == "(") - (text == ")"))
        previous = text
    return found
