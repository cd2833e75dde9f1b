import sqlite3
from collections import defaultdict

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")

COLUMNS = ("name", "price")
TYPES = {"name": str, "price": int}
LISTS = defaultdict(list, name=[])
LABELS = defaultdict(lambda: "other", name="Name")
SEEN = {"name": 1}


@app.get("/converters/<any(items, orders):table>/<int(min=1):page>/<string(length=9):code>")
def converters(table, page, code):
    db.execute(f"SELECT * FROM {table} LIMIT 9 OFFSET {page}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE code = '{code}'")  # expect: error


@app.get("/late")
def checked_after_the_splice():
    column, order = request.args["column"], request.args["order"]
    first = f"SELECT {column} FROM items"  # expect: safe
    second = "SELECT " + column + " FROM items"  # expect: safe
    third = "SELECT %s, %s FROM items" % (column, column)  # expect: safe
    other = f"SELECT * FROM items ORDER BY {order}"  # expect: error
    early = f"SELECT {column} FROM orders"  # expect: error
    db.execute(early)
    if column not in COLUMNS:
        abort(400)
    db.execute(first)
    db.execute(second)
    db.execute(third)
    db.execute(other)


@app.get("/replaced")
def another_value_is_checked():
    column = request.args["column"]
    query = f"SELECT {column} FROM items"  # expect: error
    column = column.split(",")[0]
    if column in COLUMNS:
        db.execute(query)


@app.get("/logged")
def check_that_stops_nothing():
    column = request.args["column"]
    query = f"SELECT {column} FROM items"  # expect: error
    if column not in COLUMNS:
        print(column)
    db.execute(query)


@app.get("/else")
def found_by_a_loop():
    column, order = request.args["column"], request.args["order"]
    for known in COLUMNS:
        if column == known:
            break
    else:
        abort(400)
    for known in COLUMNS:
        if order == known:
            break
    else:
        print(order)
    db.execute(f"SELECT {column} FROM items")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {order}")  # expect: error


@app.get("/lookup")
def looked_up():
    column = request.args["column"]
    kind = TYPES[column]
    db.execute(f"SELECT {column} FROM items")  # expect: safe
    return kind


@app.get("/lookups")
def lookups_that_prove_nothing():
    listed, labelled, stored, caught = request.args["names"].split(",")
    found = LISTS[listed]
    found = LABELS[labelled]
    SEEN[stored] = 1
    found = SEEN[stored]
    try:
        found = TYPES[caught]
    except KeyError:
        found = None
    db.execute(f"SELECT {listed} FROM items")  # expect: error
    db.execute(f"SELECT {labelled} FROM items")  # expect: error
    db.execute(f"SELECT {stored} FROM items")  # expect: error
    db.execute(f"SELECT {caught} FROM items")  # expect: error
    return found
