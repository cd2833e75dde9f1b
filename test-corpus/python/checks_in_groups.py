import re
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")
NAME = re.compile(r"[A-Za-z_]\w*\Z")
COLUMNS = {"name", "price"}


def check(name):
    if not NAME.match(name):
        raise ValueError(name)


def check_all(*names):
    for name in names:
        check(name)


def check_but_first(*names):
    for name in names[1:]:
        check(name)


def check_first(*names):
    check(names[0])


def check_labelled(**names):
    for label, name in names.items():
        if not NAME.match(name):
            raise ValueError(label)


@app.get("/loop")
def loop():
    schema, table = request.args["schema"], request.args["table"]
    for name in (schema, table):
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/loop_over_one")
def loop_over_one():
    schema, table = request.args["schema"], request.args["table"]
    for name in (schema, "users"):
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_that_goes_on")
def loop_that_goes_on():
    schema, table = request.args["schema"], request.args["table"]
    for name in (schema, table):
        if not NAME.match(name):
            continue
        print(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_that_breaks")
def loop_that_breaks():
    schema, table = request.args["schema"], request.args["table"]
    for name in (schema, table):
        check(name)
        break
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_over_older_values")
def loop_over_older_values():
    schema, table = request.args["schema"], request.args["table"]
    names = [schema, table]
    table = request.args["other"]
    for name in names:
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_over_a_shortened_list")
def loop_over_a_shortened_list():
    schema, table = request.args["schema"], request.args["table"]
    names = [schema, table]
    names.pop()
    for name in names:
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_over_a_named_list")
def loop_over_a_named_list():
    schema, table = request.args["schema"], request.args["table"]
    names = [schema, table]
    for name in names:
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/loop_over_pairs")
def loop_over_pairs():
    schema, table = request.args["schema"], request.args["table"]
    for label, name in [("schema", schema), ("table", table)]:
        if not NAME.match(name):
            raise ValueError(label)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/loop_over_the_wrong_part")
def loop_over_the_wrong_part():
    schema, table = request.args["schema"], request.args["table"]
    for label, name in [("schema", schema), ("table", table)]:
        check(label)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/loop_over_a_map")
def loop_over_a_map():
    schema, table = request.args["schema"], request.args["table"]
    for label, name in {"schema": schema, "table": table}.items():
        check(name)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/loop_with_a_spread")
def loop_with_a_spread():
    table, columns = request.args["table"], request.args.getlist("column")
    for name in [table, *columns]:
        check(name)
    db.execute(f"SELECT {', '.join(columns)} FROM {table}")  # expect: safe


@app.get("/loop_over_a_sum")
def loop_over_a_sum():
    table, columns = request.args["table"], request.args.getlist("column")
    for name in [table] + columns:
        check(name)
    db.execute(f"SELECT {', '.join(columns)} FROM {table}")  # expect: safe


@app.get("/all_match")
def all_match():
    schema, table = request.args["schema"], request.args["table"]
    if not all(NAME.match(name) for name in (schema, table)):
        abort(400)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/one_matches")
def one_matches():
    schema, table = request.args["schema"], request.args["table"]
    if not any(NAME.match(name) for name in (schema, table)):
        abort(400)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/rest")
def rest():
    schema, table = request.args["schema"], request.args["table"]
    check_all(schema, table)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe


@app.get("/rest_but_first")
def rest_but_first():
    schema, table = request.args["schema"], request.args["table"]
    check_but_first(schema, table)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/first_of_rest")
def first_of_rest():
    schema, table = request.args["schema"], request.args["table"]
    check_first(schema, table)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: error


@app.get("/keywords")
def keywords():
    schema, table = request.args["schema"], request.args["table"]
    check_labelled(schema=schema, table=table)
    db.execute(f"SELECT * FROM {schema}.{table}")  # expect: safe
