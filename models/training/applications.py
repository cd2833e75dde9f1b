"""Takes the SQL out of the packages in `packages.toml`. Nothing in them is run."""

import ast
import re
import subprocess
import sys
import tomllib
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

STATEMENT = re.compile(
    r"""\s*(?:--[^\n]*\n\s*)*
    (?:SELECT\s.*\bFROM\s|SELECT\s+\w+\(|INSERT\s+(?:OR\s+\w+\s+)?INTO\s|UPDATE\s+\S+\s+SET\s
      |DELETE\s+FROM\s|WITH\s.*\bAS\s*\(|PRAGMA\s|DECLARE\s+@
      |(?:CREATE|ALTER|DROP)\s+(?:\w+\s+){0,2}(?:TABLE|INDEX|VIEW|TRIGGER|SCHEMA|FUNCTION)\s)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
FORMAT_FIELD = re.compile(r"\{[\w.]*\}")
LONGEST = 6000


def queries(split: str, cache: Path) -> list[str]:
    """The distinct statements of the packages in one split, which are downloaded if need be."""
    packages = tomllib.loads(Path(__file__).with_name("packages.toml").read_text(encoding="utf-8"))
    found = (
        FORMAT_FIELD.sub("name", text).strip()
        for name, package in packages[split].items()
        for text in texts(wheel(name, package["version"], cache))
        if len(text) <= LONGEST and STATEMENT.match(text)
    )
    # Templates for Jinja are not yet SQL.
    return list(dict.fromkeys(text for text in found if "{{" not in text and "{%" not in text))


def wheel(name: str, version: str, cache: Path) -> Path:
    folder = cache / f"{name}-{version}"
    if not any(folder.glob("*.whl")):
        options = ["--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}"]
        command = [sys.executable, "-m", "pip", "download", *options, f"{name}=={version}"]
        subprocess.run(command, check=True)
    return next(folder.glob("*.whl"))


def texts(wheel: Path) -> Iterator[str]:
    with zipfile.ZipFile(wheel) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".sql"):
                yield from re.split(
                    r"(?<=;)\s*\n\s*\n", archive.read(name).decode(errors="replace")
                )
            elif name.endswith(".py"):
                source = archive.read(name)
                if re.search(rb"SELECT |INSERT |TABLE |UPDATE |DELETE |select .* from", source):
                    yield from strings(source)


def strings(source: bytes) -> Iterator[str]:
    """Every string but the docstrings, with a name for each field of an f-string."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending: list[ast.AST] = [ast.parse(source)]
    except SyntaxError:
        return
    while pending:
        match node := pending.pop():
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Constant(value=str(text)):
                yield text
            case ast.JoinedStr(values=parts):
                yield "".join(
                    str(p.value) if isinstance(p, ast.Constant) else "name" for p in parts
                )
            case _:
                pending.extend(ast.iter_child_nodes(node))
