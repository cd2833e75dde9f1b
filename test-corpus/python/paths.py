"""A check counts only if it holds on every path to the splice."""

import contextlib
import logging
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")

COLUMNS = ("name", "price")
DEBUG = False


@app.get("/one-path")
def one_path():
    column = request.args["sort"]
    if request.args.get("strict"):
        if column not in COLUMNS:
            abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/every-path")
def every_path():
    column = request.args["sort"]
    if column not in COLUMNS:
        column = "name"
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe


@app.get("/only-logged")
def only_logged():
    column = request.args["sort"]
    if column not in COLUMNS:
        logging.warning("odd column %s", column)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/reassigned")
def reassigned():
    column = request.args["sort"]
    if column not in COLUMNS:
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe
    column = request.args.get("then", column)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/stale-verdict")
def stale_verdict():
    column = request.args["sort"]
    known = column in COLUMNS
    if known:
        db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe
    column = request.args["then"]
    if known:
        db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/other-value")
def other_value():
    column, direction = request.args["sort"], request.args["direction"]
    if column not in COLUMNS and direction not in ("ASC", "DESC"):
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error
    if column not in COLUMNS or direction.upper() not in ("ASC", "DESC"):
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column} {direction}")  # expect: safe


@app.get("/always-true")
def always_true():
    direction = request.args["direction"]
    if direction == "ASC" or "DESC":
        db.execute(f"SELECT * FROM items ORDER BY name {direction}")  # expect: error
    if direction == "ASC" or direction == "DESC":
        db.execute(f"SELECT * FROM items ORDER BY name {direction}")  # expect: safe


@app.get("/handler")
def handler():
    limit = request.args["limit"]
    try:
        limit = int(limit)
    except ValueError:
        pass
    db.execute(f"SELECT * FROM items LIMIT {limit}")  # expect: error
    try:
        limit = int(limit)
    except ValueError:
        limit = 20
    db.execute(f"SELECT * FROM items LIMIT {limit}")  # expect: safe


@app.get("/suppressed")
def suppressed():
    limit = request.args["limit"]
    with contextlib.suppress(ValueError):
        limit = int(limit)
    db.execute(f"SELECT * FROM items LIMIT {limit}")  # expect: error


@app.get("/swallowed")
def swallowed():
    column = request.args["sort"]
    try:
        if column not in COLUMNS:
            raise ValueError(column)
    except ValueError:
        logging.exception("odd column")
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/cleanup")
def cleanup():
    table = request.args["table"]
    try:
        if table not in COLUMNS:
            abort(400)
        db.execute(f"SELECT * FROM {table}")  # expect: safe
    finally:
        db.execute(f"DROP TABLE IF EXISTS tmp_{table}")  # expect: error


@app.get("/next-round")
def next_round():
    cursor = previous = older = "0"
    for token in request.args.getlist("token"):
        db.execute(f"SELECT * FROM items WHERE id > {cursor}")  # expect: error
        db.execute(f"SELECT * FROM items WHERE id > {older}")  # expect: error
        older = previous
        previous = cursor
        cursor = token


@app.get("/loop-checks")
def loop_checks():
    columns = request.args.getlist("column")
    for column in columns:
        if column not in COLUMNS:
            continue
        db.execute(f"SELECT {column} FROM items")  # expect: safe
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error
    for column in columns:
        if column not in COLUMNS:
            break
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error
    for column in columns[1:]:
        if column not in COLUMNS:
            abort(400)
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error
    for column in columns:
        if column not in COLUMNS:
            abort(400)
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: safe
    columns.append(request.args["extra"])
    db.execute(f"SELECT {', '.join(columns)} FROM items")  # expect: error


@app.get("/loop-else")
def loop_else():
    wanted = request.args["sort"]
    for column in COLUMNS:
        if column == wanted:
            break
    else:
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {wanted}")  # expect: safe


@app.get("/loop-fallback")
def loop_fallback():
    for column in COLUMNS:
        if column == request.args["sort"]:
            break
    else:
        column = request.args["sort"]
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/closure")
def closure():
    column = "name"

    def choose():
        nonlocal column
        column = request.args["sort"]

    choose()
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/late")
def late():
    column = "name"

    def run():
        db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error

    column = request.args["sort"]
    run()
    column = "price"
    run()


@app.get("/constant")
def constant():
    column = request.args["sort"] if DEBUG else "name"
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe
    column = "name" if DEBUG else request.args["sort"]
    db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: error


@app.get("/match")
def matched():
    match column := request.args["sort"]:
        case "name" | "price":
            db.execute(f"SELECT * FROM items ORDER BY {column}")  # expect: safe
        case other:
            db.execute(f"SELECT * FROM items ORDER BY {other}")  # expect: error


@app.get("/optional")
def optional():
    column = request.args.get("sort")
    if column and column not in COLUMNS:
        abort(400)
    db.execute(f"SELECT * FROM items ORDER BY {column or 'id'}")  # expect: safe


@app.get("/asserted")
def asserted():
    assert request.args["sort"] in COLUMNS
    db.execute(f"SELECT * FROM items ORDER BY {request.args['sort']}")  # expect: safe
    db.execute(f"SELECT * FROM items ORDER BY {request.args['then']}")  # expect: error
