"""Runs the Python fixtures on SQLite before and after their fixes, with honest input and an attack."""

import ast
import inspect
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import django
import pandas as pd
import sqlalchemy
from django.conf import settings
from django.core.management import call_command
from sqlalchemy.orm import Session

HERE = Path(__file__).resolve().parent
SCHEMA = (HERE / "../../tests/sql/databases/schema.sql").read_text()
FILES = ["sqlite", "sqlalchemy", "pandas", "pandas_engine", "pandas_sqlalchemy", "django"]
ATTACK = "x' OR 'x' LIKE 'x"


def functions(version, file):
    """The functions of a fixture that are to be fixed, and that are no web framework's views."""
    tree = ast.parse((HERE / version / f"{file}.py").read_text())
    defined = [
        node
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and not node.decorator_list
        and not node.name.startswith("unfixed")
    ]
    imports = [
        node
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom) and "flask" not in ast.unparse(node)
    ]
    names = {}
    exec(compile(ast.Module(imports + defined, []), version, "exec"), names)
    return {node.name: names[node.name] for node in defined}


def rows(file, function, text):
    parameters = inspect.signature(function).parameters
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(SCHEMA)
    with closing(sqlite3.connect("shop.db")) as db, engine.connect() as connection:
        if file == "sqlite":
            function.__globals__["db"] = db
        others = {
            "table": "users",
            "session": Session(connection),
            "connection": connection,
            "request": SimpleNamespace(GET={"name": text, "domain": text}),
        }
        if len(parameters) > 1 or text == "x":
            others["role"] = "guest"
        result = function(*(others.get(name, text) for name in parameters))
        if isinstance(result, pd.DataFrame):
            return result.to_numpy().tolist()
        return list(result)


def compare(file):
    before, after = functions("before", file), functions("after", file)
    attacked = 0
    for name, old in before.items():
        new = after[name]
        is_number = {"number", "count"} & set(inspect.signature(old).parameters)
        value = "2" if is_number else "x"
        assert rows(file, old, value) == rows(file, new, value) != [], name
        if not is_number:
            # An attack finds what a name that no one has finds.
            nothing = len(rows(file, new, "nobody"))
            assert len(rows(file, new, ATTACK)) == nothing, name
            attacked += len(rows(file, old, ATTACK)) > nothing
    assert attacked, file
    print(
        f"{file}: {len(before)} functions give the same rows; {attacked} let the attack in before"
    )


def start_django():
    settings.configure(
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth"],
    )
    django.setup()
    call_command("migrate", verbosity=0)
    users = django.apps.apps.get_model("auth", "User").objects
    users.create(username="x", email="a@x")
    users.create(username="alice", email="b@y")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    engine = sqlalchemy.create_engine("sqlite:///shop.db")
    sys.modules["app"] = SimpleNamespace(db=SimpleNamespace(engine=engine))
    start_django()
    for file in FILES:
        compare(file)
