"""The helpers that applications put between a request and a query."""

import json
import re
import sqlite3
from collections import OrderedDict
from functools import reduce

from flask import Flask, abort, g, request, session

app = Flask(__name__)
db = sqlite3.connect("shop.db")
SORTS = ["name", "price"]
TABLES = {"users": "app_users"}
OPERATORS = {"eq": "=", "lt": "<"}
FILTERS = {
    "city": lambda value: f"city = '{value}'",  # expect: error
    "size": lambda value: f"size = {int(value)}",  # expect: safe
}


def argument(name, default=None):
    return request.args.get(name, default)


def number(name, default=0):
    try:
        return int(request.args.get(name, default))
    except (TypeError, ValueError):
        return default


def fail(message):
    raise ValueError(message)


def choose(value, allowed, default):
    return value if value in allowed else default


def ensure(condition, message):
    if not condition:
        raise ValueError(message)


@app.get("/helpers")
def helpers():
    db.execute(f"SELECT * FROM items WHERE name = '{argument('name')}'")  # expect: error
    db.execute(f"SELECT * FROM items LIMIT {number('limit', 20)}")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {choose(argument('sort'), SORTS, 'id')}")  # expect: safe
    sort = argument("sort")
    db.execute(f"SELECT * FROM items ORDER BY {choose(sort, SORTS, sort)}")  # expect: error
    if sort not in SORTS:
        fail("bad sort")
    db.execute(f"SELECT * FROM items ORDER BY {sort}")  # expect: safe


@app.get("/ensured")
def ensured():
    sort = argument("sort")
    ensure(sort in SORTS, "bad sort")
    db.execute(f"SELECT * FROM items ORDER BY {sort}")  # expect: safe


@app.get("/signed")
def signed():
    sort = argument("sort", "name")
    if sort.lstrip("-") not in SORTS:
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {sort.lstrip('-')}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE name = '{argument('name').lstrip('-')}'")  # expect: error


@app.get("/parts")
def parts():
    column, _, direction = argument("sort").partition(":")
    if column not in SORTS:
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY id {direction}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY id {'DESC' if direction == 'desc' else 'ASC'}")  # expect: safe


@app.get("/lookup")
def lookup():
    table = argument("table")
    try:
        TABLES[table]
    except KeyError:
        pass
    db.execute(f"SELECT * FROM {table}")  # expect: error
    db.execute(f"SELECT * FROM {TABLES[table]}")  # expect: safe


@app.post("/rules")
def rules():
    clauses = []
    for rule in json.loads(request.data):
        if rule["column"] not in SORTS:
            abort(400)
        clauses.append(f"NOT {rule['column']} {OPERATORS[rule['operator']]} ?")  # expect: safe
        clauses.append(f"NOT {rule['column']} {rule['operator']} ?")  # expect: error
    db.execute("SELECT * FROM items WHERE " + " AND ".join(clauses))


@app.get("/dispatch")
def dispatch():
    clauses = [FILTERS[key](value) for key, value in request.args.items()]
    db.execute("SELECT * FROM items WHERE " + " AND ".join(clauses))


@app.get("/unknown")
def unknown():
    names = argument("names").split(",")
    db.execute("SELECT * FROM items WHERE id IN (" + reduce(lambda a, b: a + "," + b, names) + ")")  # expect: error
    db.execute(f"SELECT {', '.join(OrderedDict.fromkeys(names))} FROM items")  # expect: error
    db.execute(f"SELECT {', '.join(sorted(names, key=len)[:3])} FROM items")  # expect: error
    db.execute(f"SELECT {', '.join(filter(str.isidentifier, names))} FROM items")  # expect: safe
    db.execute(f"SELECT {', '.join(name for name in SORTS if name in names)} FROM items")  # expect: safe
    db.execute(f"SELECT {max(names, key=len)} FROM items")  # expect: error
    db.execute(f"SELECT {next((name for name in SORTS if name in names), names[0])} FROM items")  # expect: error
    db.execute(f"SELECT {', '.join(sum([names], []))} FROM items")  # expect: error


@app.get("/rewritten")
def rewritten():
    sql = re.sub(r":name\b", request.args["name"], "SELECT * FROM items WHERE name = ':name'")  # expect: error
    db.execute(sql)
    sql = re.sub(r"@(\w+)", lambda found: request.args[found[1]], "SELECT * FROM items WHERE id = @id")  # expect: error
    db.execute(sql)


@app.get("/twice")
def twice():
    template = "SELECT * FROM items WHERE name = '{name}' ORDER BY {{order}}".format(name="lamp")
    db.execute(template.format(order=argument("order")))  # expect: error
    db.execute(b"SELECT * FROM items WHERE name = '%s'" % request.data)  # expect: error
    db.execute(str.format("SELECT * FROM items WHERE name = '{}'", argument("name")))  # expect: error


@app.get("/kept")
def kept():
    g.name = request.args["name"]
    db.execute(f"SELECT * FROM items WHERE name = '{g.name}'")  # expect: error
    session["name"] = request.args["name"]
    db.execute(f"SELECT * FROM items WHERE name = '{session['name']}'")  # expect: error


@app.get("/retry")
def retry():
    name = "guest"
    while True:
        try:
            return db.execute(f"SELECT * FROM items WHERE owner = '{name}'")  # expect: error
        except sqlite3.Error:
            name = request.args["owner"]


@app.get("/caught")
def caught():
    try:
        int(request.args["id"])
    except ValueError as error:
        db.execute(f"INSERT INTO faults VALUES ('{error}')")  # expect: warning


@app.get("/in-place")
def in_place():
    names = request.args.getlist("name")
    for position, name in enumerate(names):
        names[position] = f"'{name}'"
    db.execute(f"SELECT * FROM items WHERE name IN ({','.join(names)})")  # expect: error


@app.get("/checked-late")
def checked_late():
    sort = argument("sort")
    sql = f"SELECT * FROM items ORDER BY {sort}"  # expect: safe
    if sort not in SORTS:
        abort(400)
    db.execute(sql)


@app.get("/counted")
def counted():
    size = argument("size")
    if not size.isdigit():
        size = size or "10"
    db.execute(f"SELECT * FROM items LIMIT {size}")  # expect: error
    if 0 < int(size) <= 100:
        db.execute(f"SELECT * FROM items LIMIT {size}")  # expect: safe


@app.get("/first-letter")
def first_letter():
    name = argument("name")
    if name[0].isalpha():
        db.execute(f"SELECT * FROM {name}")  # expect: error
    if any(c.isalpha() for c in name):
        db.execute(f"SELECT * FROM {name}")  # expect: error
    if name.isalpha:
        db.execute(f"SELECT * FROM {name}")  # expect: error
    if name.isascii() and name.isprintable():
        db.execute(f"SELECT * FROM {name}")  # expect: error
    if all(c.isalpha() for c in name if c != " "):
        db.execute(f"SELECT * FROM items WHERE id = {name}")  # expect: error
    if not name:
        db.execute(f"SELECT * FROM items{name}")  # expect: safe
