"""Lists, tuples and dicts, with their other names."""

import collections
import random
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")

ORDERS = {"new": "created DESC", "cheap": "price ASC"}
FIELDS = {"name", "price"}


@app.get("/fragments")
def fragments():
    clauses, values = ["1 = 1"], []
    if "name" in request.args:
        clauses.append("name = ?")  # expect: safe
        values.append(request.args["name"])
    if "city" in request.args:
        clauses.append(f"city = '{request.args['city']}'")  # expect: error
    db.execute("SELECT * FROM shops WHERE " + " AND ".join(clauses), values)


@app.get("/positions")
def positions():
    pair = ("name", request.args["name"])
    column, value = pair
    db.execute(f"SELECT * FROM items WHERE {column} = ?", [value])  # expect: safe
    db.execute(f"SELECT * FROM items WHERE name = '{pair[-1]}'")  # expect: error
    column, value = value, column
    db.execute(f"SELECT * FROM items WHERE {column} = ?", [value])  # expect: error


@app.get("/shifted")
def shifted():
    queue = ["name", request.args["sort"]]
    queue.pop(0)
    db.execute(f"SELECT * FROM items ORDER BY {queue[0]}")  # expect: error
    stack = ["name", request.args["sort"]]
    stack.reverse()
    db.execute(f"SELECT * FROM items ORDER BY {stack[0]}")  # expect: error
    line = collections.deque(["name"])
    line.appendleft(request.args["sort"])
    db.execute(f"SELECT * FROM items ORDER BY {line[0]}")  # expect: error
    rest = ["name", request.args["sort"]]
    del rest[0]
    db.execute(f"SELECT * FROM items ORDER BY {rest[0]}")  # expect: error


@app.get("/keys")
def keys():
    options = {"table": "items", "name": request.args["name"]}
    db.execute(f"SELECT * FROM {options['table']}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE name = '{options['name']}'")  # expect: error
    options.update(request.args)
    db.execute(f"SELECT * FROM {options['table']}")  # expect: error
    merged = {"table": "items", **request.args}
    db.execute(f"SELECT * FROM {merged['table']}")  # expect: error
    fixed = {**request.args, "table": "items"}
    db.execute(f"SELECT * FROM {fixed['table']}")  # expect: safe


@app.get("/lookups")
def lookups():
    order = request.args["order"]
    db.execute(f"SELECT * FROM items ORDER BY {ORDERS.get(order, 'id')}")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {ORDERS.get(order, order)}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {ORDERS.get(order) or order}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {ORDERS[order]}")  # expect: safe


@app.patch("/update")
def update():
    body = request.get_json()
    every = ", ".join(f"{key} = ?" for key in body)  # expect: error
    db.execute(f"UPDATE items SET {every}", list(body.values()))
    known = ", ".join(f"{key} = ?" for key in body if key in FIELDS)  # expect: safe
    db.execute(f"UPDATE items SET {known}", list(body.values()))
    kept = {key: value for key, value in body.items() if key in FIELDS}
    db.execute(f"INSERT INTO items ({', '.join(kept)}) VALUES (?)")  # expect: safe
    db.execute(f"INSERT INTO items VALUES ({', '.join(kept.values())})")  # expect: error
    db.execute(f"SELECT {', '.join(FIELDS & set(body))} FROM items")  # expect: safe
    db.execute(f"SELECT {', '.join(FIELDS.intersection(body))} FROM items")  # expect: safe
    db.execute(f"SELECT {', '.join(FIELDS | set(body))} FROM items")  # expect: error
    db.execute(f"SELECT {', '.join(set(body) - FIELDS)} FROM items")  # expect: error
    if set(body) - FIELDS:
        abort(400)
    db.execute(f"INSERT INTO items ({', '.join(body)}) VALUES (?)")  # expect: safe


def add_filter(clauses, column, value):
    clauses.append(f"{column} = '{value}'")  # expect: error


def add_bound(clauses, values, column, value):
    clauses.append(f"{column} = ?")  # expect: safe
    values.append(value)


@app.get("/out")
def out_parameters():
    clauses, values = [], []
    add_bound(clauses, values, "city", request.args["city"])
    add_filter(clauses, "name", request.args["name"])
    db.execute("SELECT * FROM shops WHERE " + " AND ".join(clauses), values)


@app.get("/aliases")
def aliases():
    columns = ["id"]
    same = columns
    copy = list(columns)
    same.append(request.args["column"])
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error
    db.execute(f"SELECT {', '.join(copy)} FROM items")  # expect: safe


@app.get("/either")
def either():
    shown, hidden = ["id"], ["secret"]
    target = shown if request.args.get("show") else hidden
    target.append(request.args["column"])
    db.execute(f"SELECT {', '.join(shown)} FROM items")  # expect: error


@app.get("/nested")
def nested():
    parts = {"columns": ["id"], "order": ["id"]}
    columns = parts["columns"]
    columns.append(request.args["column"])
    db.execute(f"SELECT {', '.join(parts['columns'])} FROM items")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {', '.join(parts['order'])}")  # expect: safe


@app.get("/grouped")
def grouped():
    groups = {}
    groups.setdefault("columns", []).append(request.args["column"])
    db.execute(f"SELECT {', '.join(groups['columns'])} FROM items")  # expect: error
    lists = collections.defaultdict(list)
    lists["columns"].append(request.args["column"])
    db.execute(f"SELECT {', '.join(lists['columns'])} FROM items")  # expect: error


@app.get("/extended")
def extended():
    columns = ["id"]
    same = columns
    same += request.args.getlist("column")
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error


@app.get("/bound-method")
def bound_method():
    columns = ["id"]
    add = columns.append
    add(request.args["column"])
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error


@app.get("/truthy")
def truthy():
    extra = []
    for column in request.args.getlist("column"):
        extra.append(column)
    columns = ", ".join(extra) if extra else "*"
    db.execute(f"SELECT {columns} FROM items")  # expect: error


@app.get("/differences")
def differences():
    names = request.args.getlist("column")
    if not set(names).intersection(FIELDS):
        abort(400)
    db.execute(f"SELECT {', '.join(names)} FROM items")  # expect: error
    missing = set(names).difference(FIELDS)
    if missing:
        abort(400)
    db.execute(f"SELECT {', '.join(names)} FROM items")  # expect: safe
    others = set(request.args.getlist("other"))
    if unknown := others - FIELDS:
        abort(400, unknown)
    db.execute(f"SELECT {', '.join(others)} FROM items")  # expect: safe


@app.get("/chosen")
def chosen():
    generator = random.SystemRandom()
    db.execute(f"SELECT {generator.choice(['name', 'price'])} FROM items")  # expect: safe
    db.execute(f"SELECT {generator.choice(request.args.getlist('column'))} FROM items")  # expect: error
