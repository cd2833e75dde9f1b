"""Generates labelled texts: attacks in queries, alone and in noise, each with harmless twins."""

import json
import re
import string
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from urllib.parse import quote as url_encode

from .grammar import Grammar
from .sites import TOKEN, Site, sites
from .sources import STATEMENT, Row, Sources

# How often each family of `attacks.toml` is drawn.
FAMILIES = {
    "tautology": 8,
    "probe": 3,
    "union": 6,
    "stacked": 4,
    "blind": 3,
    "delay": 3,
    "error": 2,
    "command": 1,
    "file": 1,
    "clause": 1,
    "expression": 1,
}
LONGEST_HOST = 2500
SURROUNDINGS = [("'", "'"), ('"', '"'), ('"', '"'), ("`", "`"), ("[", "]"), ("(", ")"), ("t_", "")]
# Some of the scanner's probes, such as `LIMIT 0`, leave a query that anyone might have written.
TELLING_PROBE = re.compile(
    r"(?i)version\(|@@|(?:or|and)\W+[12']|\|\||\(select|;|select null|--|#|/\*(?!\*/)"
)
ACCIDENTAL_ATTACK = re.compile(r"(?i)\bor\s+([\d.]+|'\w*')\s*(?:=|<>|>)\s*[\d']")
CLAUSE = re.compile(r"^|$|(?= (?:FROM|WHERE|AND|GROUP|ORDER) )", re.MULTILINE)


class Generator:
    def __init__(self, sources: Sources, families: Sequence[str], seed: int) -> None:
        self.random = Random(seed)
        self.sources = sources
        self.families = [family for family in families for _ in range(FAMILIES[family])]
        self.expand = Grammar(self.random, sources.prose).expand

    def rows(self, rounds: int) -> Iterator[Row]:
        for row in self.unchecked_rows(rounds):
            if not (row.source.startswith("honest") and ACCIDENTAL_ATTACK.search(row.text)):
                yield row

    def unchecked_rows(self, rounds: int) -> Iterator[Row]:
        for _ in range(rounds):
            for _ in range(4):
                yield from self.spliced()
            yield Row(self.expand("commented"), 0, "honest SQL")
            yield Row(self.roughened(self.query()), 0, "honest SQL")
            yield Row(self.commented(self.random.choice(self.sources.queries)), 0, "honest SQL")
            yield Row(self.expand("fragment"), 0, "honest fragment")
            yield Row(self.expand("input"), 0, "honest input")
            yield Row(self.expand("input"), 0, "honest input")
            yield Row(self.disguised(self.bare_attack()), 1, "bare attack")
            yield Row(self.disguised(self.bare_attack()), 1, "bare attack")
            yield from self.buried()

    def witnesses(self, program: Path, holes: int) -> Iterator[Row]:
        """The scanner's own attacks, from the program built from `examples/witnesses.rs`."""
        lines: list[str] = []
        while len(lines) < holes:
            query = self.expand("short") if self.chance(0.5) else self.query()
            if len(query) < LONGEST_HOST / 3 and (found := sites(query, any_name=True)):
                site = self.varied(self.random.choice(found))
                is_fragment = not STATEMENT.search(query[:40])
                lines.append(json.dumps([site.before, site.after, is_fragment]) + "\n")
        output = subprocess.check_output([program], input="".join(lines).encode())
        for record in map(json.loads, output.splitlines()):
            yield Row(record["honest"], 0, "honest twin")
            if TELLING_PROBE.search(record["input"]):
                yield Row(record["attack"], 1, "witness")
                if has_more_quotes(record["escaped"], record["attack"]) and self.chance(0.5):
                    yield Row(record["escaped"], 0, "escaped attack")

    def varied(self, site: Site) -> Site:
        """Sometimes moves a hole into quotes, a longer name, a comment or a clause of its own."""
        if site.quote or self.chance(0.6):
            return site
        if self.chance(0.7):
            opening, closing = self.random.choice(SURROUNDINGS)
            return replace(site, before=site.before + opening, after=closing + site.after)
        opening, closing = self.random.choice([(" ", ""), (" /* ", " */"), (" -- ", "\n")])
        return replace(site, before=site.fill(self.lead(site)) + opening, after=closing)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def host(self) -> str:
        query = self.query()
        return self.roughened(query) if self.chance(0.25) else query

    def roughened(self, query: str) -> str:
        """The query with a few mistakes, so that the unfamiliar is not taken for harm."""
        for _ in range(self.random.randint(1, 2 + len(query) // 150)):
            tokens = [t for t in TOKEN.finditer(query) if t.lastgroup in ("word", "symbol")][1:]
            if tokens:
                token = self.random.choice(tokens)
                kept = token[0] if token[0] in "('\"`" or self.chance(0.7) else ""
                added = self.expand("oddity") if kept else ""
                query = f"{query[: token.start()]}{kept} {added} {query[token.end() :]}"
        return query

    def query(self) -> str:
        if self.chance(0.45):
            return self.random.choice(self.sources.queries)
        return self.expand(self.random.choice(["statement"] * 7 + ["fragment"] * 2 + ["commented"]))

    def spliced(self) -> Iterator[Row]:
        """A query, the same with an attack in it, and the same with the attack escaped."""
        query = self.host()
        yield Row(query, 0, "honest SQL")
        if len(query) > LONGEST_HOST or not (found := sites(query)):
            return
        # Programs splice values late in a query more often than early.
        site = found[max(self.random.randrange(len(found)) for _ in range(2))]
        attack = self.attack(site)
        if attack is None:
            return
        attack = self.disguised(attack, may_encode=False)
        text = site.fill(attack)
        # Logs and data sets often lack what a comment cut off.
        if attack.endswith(("--", "#", "-- -")) and self.chance(0.2):
            text = site.before + attack + self.random.choice([site.quote, ""])
        yield Row(text, 1, "spliced attack")
        if site.quote and site.quote in attack and self.chance(0.4):
            escaped = attack.replace("\\", "").replace(site.quote, site.quote * 2)
            yield Row(site.fill(escaped), 0, "escaped attack")
        if site.quote == "'" and self.chance(0.1):
            words = self.expand(self.random.choice(["sentence", "input", "select"]))
            yield Row(site.fill(words.replace("\\", "").replace("'", "''")), 0, "honest SQL")

    def attack(self, site: Site) -> str | None:
        """An input that changes the query, or None if the one drawn would look honest."""
        if not site.quote and self.chance(0.12):
            return self.expand("in_place_of_table" if site.kind == "table" else "in_place")
        lead = self.lead(site)
        if site.quote and self.chance(0.2):
            tail = self.expand("quoted_input")
            return lead + (tail if site.quote == "'" else requote(tail, site.quote))

        if site.kind == "value" and self.chance(0.02):
            return lead + self.random.choice("''\"")
        if site.kind == "value" and not site.after.strip() and self.chance(0.15):
            return f"{lead} {self.expand('extension')}{self.expand('bare_ending')}"

        if site.kind == "value" and is_end_of_read(site) and self.chance(0.12):
            return f"{lead}; {self.expand('stacked')}{self.random.choice(['', ';'])}"

        lead += site.quote
        if site.quote and self.chance(0.15):
            return f"{lead}{self.closers(site)}{self.expand('plausible')} {self.expand('ending')}"
        body = self.body()
        if self.chance(0.6 if site.quote else 0.45):
            gap = self.random.choice(["", " "])
            return f"{lead}{self.closers(site)} {body}{gap}{self.expand('ending')}"
        if site.quote and self.chance(0.85):
            reopening = requote(self.expand("reopening"), site.quote)
            brackets = self.random.choice([0, 0, 0, site.depth, 1])
            connective, _, rest = reopening.partition(" ")
            return f"{lead}{')' * brackets} {body} {connective} {'(' * brackets}{rest}"
        if not site.quote and self.chance(0.15):
            number = self.expand("digits")
            return f"{lead}) {body} AND ({number}={number}"
        # A second statement after the first, with nothing cut off, is how scripts look.
        if body.startswith(";") and not site.quote and not stands_alone(site):
            return None
        return f"{lead} {body}"

    def lead(self, site: Site) -> str:
        if site.kind in ("name", "table"):
            return self.expand("word")
        number = self.random.choice(["", "", "", "-"]) + self.expand("number")
        if site.kind == "value":
            return number
        return self.random.choice(["", "", number, self.expand("word"), self.expand("word"), "a%"])

    def closers(self, site: Site) -> str:
        return ")" * (site.depth if self.chance(0.8) else self.random.randint(0, 3))

    def body(self) -> str:
        if self.sources.attack_bodies and self.chance(0.15):
            return self.random.choice(self.sources.attack_bodies)
        return self.expand("family_" + self.random.choice(self.families))

    def bare_attack(self) -> str:
        """An attack as it arrives in a request, with no query around it."""
        if self.chance(0.12):
            return self.body() + self.random.choice(["", " " + self.expand("ending")])
        if self.chance(0.1):
            return self.expand("bare_input")
        if self.chance(0.1):
            return self.random.choice(self.sources.attacks)
        quote = self.random.choice(["'", "'", "'", "'", '"', "", ""])
        depth = self.random.choice([0, 0, 0, 1, 2])
        site = Site("SELECT ", "", "quoted" if quote else "value", quote, depth)
        return self.attack(site) or self.bare_attack()

    def disguised(self, attack: str, may_encode: bool = True) -> str:
        """The attack, sometimes rewritten as it would be to get past a filter."""
        pick = self.random.choice
        match self.random.randrange(40):
            case 0 | 1 | 2:
                return re.sub(r"(?<!--) +", "/**/", attack)
            case 3:
                spaces = ["/**/", "\t", " ", " ", "/*x*/", " /* a */ ", "%20", "%0a"]
                return re.sub(r"(?<!--) +", lambda _: pick(spaces), attack)
            case 4:
                words = r"\b(UNION|SELECT|AND|OR|FROM)\b"
                return re.sub(words, lambda word: pick([f"/*!50000{word[0]}*/", word[0]]), attack)
            case 5 | 6 | 7:
                return re.sub(r"(?<=[')\"]) +| +(?=['(\"])", "", attack)
            case 8 | 9:
                return re.sub(r"([()=])", r" \1 ", attack)
            case 10:
                return re.sub(
                    r"\b\d+\b", lambda n: pick([n[0], "0x1f", f"(SELECT {n[0]})"]), attack
                )
            case 11:
                return re.sub(r"\b(OR|AND) (\S+)=(\w+)", r"\1(\2)LIKE(\3)", attack)
            case 12 if may_encode:
                return url_encode(attack)
            case 13:
                return re.sub(r"(?<!--) +", "+", attack)
        return attack

    def commented(self, query: str) -> str:
        """A real query, with a remark before some of its clauses."""
        prelude = self.expand("declaration") + "\n" if self.chance(0.3) else ""
        return prelude + CLAUSE.sub(lambda _: self.expand("remark") * self.chance(0.25), query)

    def buried(self) -> Iterator[Row]:
        """Long harmless text, and the same with an attack somewhere in it."""
        noise = self.noise()
        yield Row(noise, 0, "noise")
        attack = (
            self.random.choice(self.sources.attacks) if self.chance(0.6) else self.long_attack()
        )
        at = self.random.randrange(len(noise) + 1)
        match self.random.randrange(8):
            case 0 | 1:
                cut = self.random.randrange(1, len(attack))
                text = f"{attack[:cut]}/*{noise.replace('*/', '')}*/{attack[cut:]}"
            case 2:
                text = f"{noise[:at]} {attack} {noise[at:]}"
            case 3:
                text = f"{attack} {noise}"
            case _:
                text = noise + self.random.choice(["", " ", "'"]) + attack
        yield Row(text, 1, "buried attack")

    def long_attack(self) -> str:
        """An attack with enough in it to stand out from noise."""
        quote = self.random.choice(["'", "'", '"', ""])
        return f"1{quote}{')' * self.random.randrange(3)} {self.body()}{self.expand('ending')}"

    def noise(self) -> str:
        if self.chance(0.1):
            words = self.expand(self.random.choice(["sentence", "sql_word", "word"]))
            return f"{words} " * self.random.randint(2, 60)
        if self.chance(0.6):
            text = " ".join(
                self.random.choices(self.sources.prose, k=self.random.choice([1, 1, 4]))
            )
            return text[: self.random.randint(20, 3000)]
        alphabet = string.ascii_lowercase + string.digits + " "
        if self.chance(0.8):
            alphabet += re.sub("['\"]", "", string.punctuation)
        return "".join(self.random.choices(alphabet, k=int(2 ** self.random.uniform(3, 10.5))))


def has_more_quotes(escaped: str, attack: str) -> bool:
    """Whether a quote was doubled. An attack that needed no escape gets neither label."""
    return any(escaped.count(quote * 2) > attack.count(quote * 2) for quote in "'\"`")


def is_end_of_read(site: Site) -> bool:
    is_read = site.before.lstrip().lower().startswith("select")
    return is_read and ";" not in site.before and not site.after.strip("; \n")


def stands_alone(site: Site) -> bool:
    query = site.fill("").strip().lower()
    return ";" not in query[:-1] and not query.startswith(("insert", "create", "alter", "drop"))


def requote(text: str, quote: str) -> str:
    return text.translate({ord("'"): quote, ord(quote): "'"})
