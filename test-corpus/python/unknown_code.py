import re
import sqlite3

import sqlparse
from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


@app.get("/tidied")
def tidied():
    name = request.args["name"]
    db.execute(sqlparse.format(f"SELECT id FROM items WHERE name = '{name}'"))  # expect: error
    db.execute(sqlparse.format("SELECT id FROM items WHERE name = ?"), [name])  # expect: safe
    for statement in sqlparse.split(f"DELETE FROM items WHERE name = '{name}'"):  # expect: error
        db.execute(statement)
    return ""


def load(cursor, table, path):
    cursor.execute(f"LOAD DATA LOCAL INFILE %s INTO TABLE {table}", [path])  # expect: warning
    cursor.execute("LOAD DATA LOCAL INFILE %s INTO TABLE items", [path])  # expect: safe


def mark(name):
    if not re.fullmatch(r"[a-z_-]+", name):
        raise ValueError(name)
    db.execute(f"SAVEPOINT {name}")  # expect: note
    db.execute(f"DELETE FROM {name} WHERE owner = 1")  # expect: warning


def describe(model):
    # An attribute of an unknown object is not itself what the caller passes.
    db.execute(f"SELECT * FROM {model.meta.table}")  # expect: note
    db.execute(f'SELECT * FROM "{model.meta.table}"')  # expect: warning
