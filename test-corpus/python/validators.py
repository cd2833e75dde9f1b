"""Validators are judged by their bodies."""

import re
import string
import uuid
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")

NAME = re.compile(r"^[A-Za-z_]\w*$")
START = re.compile(r"[A-Za-z_]\w*")
LINES = re.compile(r"^\w+$", re.MULTILINE)
ALLOWED = set(string.ascii_letters + string.digits + "_")


def require_name(name):
    if not NAME.match(name):
        raise ValueError(name)


def checked_name(name):
    if START.fullmatch(name) is None:
        raise ValueError(name)
    return name


def is_name(name):
    return bool(name) and all(c in ALLOWED for c in name)


def is_name_by_loop(name):
    for c in name:
        if not (c.isalnum() or c == "_"):
            return False
    return True


def starts_like_name(name):
    for c in name:
        if c.isalpha():
            return True
    return False


def is_number(text):
    try:
        float(text)
    except ValueError:
        return False
    return True


def require_name_if(name, strict=False):
    if strict and not NAME.match(name):
        raise ValueError(name)


def problem_with(name):
    if not name.isidentifier():
        return "not a name"
    return None


@app.get("/raises")
def raises():
    table, other = request.args["table"], request.args["other"]
    require_name(table)
    db.execute(f"SELECT * FROM {table}")  # expect: safe
    db.execute(f"SELECT * FROM {checked_name(request.args['t'])}")  # expect: safe
    is_name(other)
    db.execute(f"SELECT * FROM {other}")  # expect: error
    require_name_if(other)
    db.execute(f"SELECT * FROM {other}")  # expect: error
    require_name_if(other, strict=True)
    db.execute(f"SELECT * FROM {other}")  # expect: safe


@app.get("/caught")
def caught():
    table = request.args["table"]
    try:
        require_name(table)
    except ValueError:
        app.logger.warning("odd table")
    db.execute(f"SELECT * FROM {table}")  # expect: error
    try:
        require_name(table)
    except ValueError:
        return "bad table", 400
    db.execute(f"SELECT * FROM {table}")  # expect: safe


@app.get("/verdicts")
def verdicts():
    table = request.args["table"]
    if is_name(table):
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    else:
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if is_name_by_loop(table):
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if starts_like_name(table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if is_number(table):
        db.execute(f"SELECT * FROM items WHERE price > {table}")  # expect: safe
    if problem_with(table) is None:
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if problem_with(table):
        db.execute(f"SELECT * FROM {table}")  # expect: error


@app.get("/patterns")
def patterns():
    table = request.args["table"]
    if START.match(table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if LINES.match(table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if re.match(r"^\w+$", table, flags=re.M):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if re.match(r"^users|items$", table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if re.match(r"^(users|items)$", table):
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if not re.search(r"\W", table):
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if not re.match(r"\W", table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if found := re.match(r"(\w+)", table):
        db.execute(f"SELECT * FROM {found.group(1)}")  # expect: safe
        db.execute(f"SELECT * FROM {found[1]}")  # expect: safe
        db.execute(f"SELECT * FROM {found.string}")  # expect: error
    if re.fullmatch(request.args["pattern"], table):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if NAME.match(table.split(".")[0]):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if all(NAME.match(part) for part in table.split(".")):
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if table.replace("_", "").isalnum():
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    if set(table) <= ALLOWED:
        db.execute(f"SELECT * FROM {table}")  # expect: safe


@app.get("/weak")
def weak():
    table = request.args["table"]
    if table.startswith("report_") and len(table) < 64:
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if not any(word in table.upper() for word in ("DROP", "UNION", ";", "--")):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if any(known in table for known in ("users", "items")):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if table in request.args.getlist("allowed"):
        db.execute(f"SELECT * FROM {table}")  # expect: error
    if "'" not in table:
        db.execute(f"SELECT * FROM items WHERE name = '{table}'")  # expect: safe
        db.execute(f"SELECT * FROM items WHERE id = {table}")  # expect: error
    if not any(mark in table for mark in ("'", "\\")):
        db.execute(f"SELECT * FROM items WHERE name = '{table}'")  # expect: safe
    if not any(mark in table and len(mark) > 1 for mark in ("'", "--")):
        db.execute(f"SELECT * FROM items WHERE name = '{table}'")  # expect: error


@app.get("/types")
def types():
    value = request.get_json()["value"]
    if isinstance(value, (int, float)):
        db.execute(f"SELECT * FROM items WHERE price = {value}")  # expect: safe
    if type(value) is int:
        db.execute(f"SELECT * FROM items WHERE price = {value}")  # expect: safe
    if isinstance(value, (int, str)):
        db.execute(f"SELECT * FROM items WHERE price = {value}")  # expect: error
    if not isinstance(value, str):
        db.execute(f"SELECT * FROM items WHERE price = {value}")  # expect: error
    db.execute(f"SELECT * FROM items WHERE id = '{uuid.UUID(request.args['id'])}'")  # expect: safe
    db.execute(f"SELECT * FROM items LIMIT {request.args.get('n', 10, type=int)}")  # expect: safe
    db.execute(f"SELECT * FROM items LIMIT {request.args.get('n', 10)}")  # expect: error
