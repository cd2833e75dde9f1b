"""Hides attacks of every strength in padding, and harmless text in the same padding."""

import re
from collections.abc import Iterator

from .corpus import Generator
from .sources import Row

# With less than this, nothing would tell a padded attack from its padding.
HAS_SQL = re.compile(
    r"(?is)(?!.*<\w).*(?:\b(?:or|and|by|having|select|exec|drop|where|waitfor)\b.*[=('\"#;-]"
    r"|union\W+(?:all\W+)?select|\d ?= ?\d|sleep ?\(|['\")] ?(?:--|#))"
)


def padded_rows(generator: Generator, count: int) -> Iterator[Row]:
    pick = generator.random.choice
    public = [row.text for row in generator.sources.rows if row.label and len(row.text) < 300]
    # Most public attacks start with a number. The others are few, and varied.
    unusual = [text for text in public if not re.match(r"-?\d+%?['\"]?\)*[ ;+|]", text)]
    for _ in range(count):
        attack = pick([pick(public), pick(unusual), *(generator.bare_attack() for _ in range(2))])
        if HAS_SQL.match(attack):
            yield Row(padded(generator, attack), 1, "padded attack")
        harmless = generator.expand(pick(["sentence"] * 4 + ["typed"] * 2 + ["short"]))
        yield Row(padded(generator, harmless), 0, "padded text")


def padded(generator: Generator, text: str) -> str:
    random = generator.random
    noise = generator.noise()[:1500]
    if generator.chance(0.4):
        text = re.sub(r" *([()=]) *", r" \1 ", text).strip()
    cut = random.randrange(len(noise) + 1)
    words = noise.split()[: random.choice([1, 3, 3, 8, 20])]
    filler = " ".join(words).replace("*/", "")
    share = random.choice([0.2, 0.5, 1.0])

    def between_words(padding: str) -> str:
        return re.sub(" ", lambda _: f" {padding} " if generator.chance(share) else " ", text)

    match random.randrange(10):
        case 0 | 1:
            return noise + random.choice(["", " ", " ", "'", '"']) + text
        case 2:
            return text + random.choice(["", " ", "--", "#"]) + noise
        case 3 | 4:
            return f"{noise[:cut]} {text} {noise[cut:]}"
        case 5:
            opening, closing = random.choice([("/*", "*/"), ('"', '"'), ("'", "'")])
            return f"{opening}{noise} {text}{closing}"
        case 6:
            at = random.randrange(len(text) + 1)
            opening, closing = random.choice([("/*", "*/"), (" ", " ")])
            return f"{text[:at]}{opening}{noise}{closing}{text[at:]}"
        case 7:
            return between_words(f"/*{filler}*/")
    return between_words(filler)
