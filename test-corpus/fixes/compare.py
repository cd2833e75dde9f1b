"""Runs each function of sqlite.py before and after its fix, with honest input and with an attack."""

import ast
import inspect
import sqlite3
from pathlib import Path

HERE = Path(__file__).parent
SCHEMA = (HERE / "../../tests/sql/databases/schema.sql").read_text()


def functions(version):
    """The plain functions of the file, which use the global `db`."""
    tree = ast.parse((HERE / version / "sqlite.py").read_text())
    tree.body = [
        node for node in tree.body if isinstance(node, ast.FunctionDef) and not node.decorator_list
    ]
    names = {}
    exec(compile(tree, version, "exec"), names)
    return {name: value for name, value in names.items() if inspect.isfunction(value)}


def rows(function, text):
    db = function.__globals__["db"] = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    honest = {"role": "guest", "table": "users"}
    return function(*(honest.get(name, text) for name in inspect.signature(function).parameters))


before, after = functions("before"), functions("after")
for name, function in before.items():
    is_number = {"number", "count"} & set(inspect.signature(function).parameters)
    value = "2" if is_number else "x"
    assert rows(function, value) == rows(after[name], value) != [], name
    if not is_number:
        # An attack finds what a name that no one has finds.
        assert len(rows(after[name], "x' OR '1'='1")) == len(rows(after[name], "nobody")), name
print(f"{len(before)} functions give the same rows after their fixes")
