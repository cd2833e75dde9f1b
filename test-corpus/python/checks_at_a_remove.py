import re
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")
NAME = re.compile(r"[A-Za-z_]\w*\Z")
COLUMNS = {"name", "price"}
app.add_template_filter(str)


def check(name):
    if not NAME.match(name):
        raise ValueError(name)


def require(condition, reason):
    if not condition:
        raise ValueError(reason)


def expect(condition, reason):
    if not condition:
        print(reason)


class Item:
    name = price = None


@app.get("/required")
def required():
    column = request.args["column"]
    require(column in COLUMNS, "no such column")
    db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/only_expected")
def only_expected():
    column = request.args["column"]
    expect(column in COLUMNS, "no such column")
    db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/error_text")
def error_text():
    column = request.args["column"]
    error = None
    if not column:
        error = "no column"
    elif column not in COLUMNS:
        error = f"no column {column}"
    if error is None:
        db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/error_of_another_test")
def error_of_another_test():
    column = request.args["column"]
    error = None
    if not column.startswith("n"):
        error = "no such column"
    if error is None:
        db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/error_that_may_be_empty")
def error_that_may_be_empty():
    column = request.args["column"]
    error = None
    if column not in COLUMNS:
        error = request.args["reason"]
    if not error:
        db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/error_list")
def error_list():
    column = request.args["column"]
    errors = []
    if column not in COLUMNS:
        errors.append("column")
    if "page" not in request.args:
        errors.append("page")
    if errors:
        return errors
    db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/error_list_that_is_cleared")
def error_list_that_is_cleared():
    column = request.args["column"]
    errors = []
    if column not in COLUMNS:
        errors.append("column")
    errors.clear()
    if errors:
        return errors
    db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/flag_of_an_older_value")
def flag_of_an_older_value():
    column = request.args["column"]
    is_valid = True
    if column not in COLUMNS:
        is_valid = False
    column = request.args["other"]
    if is_valid:
        db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/entry_by_get")
def entry_by_get():
    body = request.get_json()
    if body.get("column") not in COLUMNS:
        abort(400)
    db.execute(f"SELECT {body['column']} FROM items")  # expect: safe


@app.get("/another_entry")
def another_entry():
    body = request.get_json()
    if body.get("sort") not in COLUMNS:
        abort(400)
    db.execute(f"SELECT {body['column']} FROM items")  # expect: error


@app.get("/entry_changed_since")
def entry_changed_since():
    body = request.get_json()
    is_valid = body["column"] in COLUMNS
    body["column"] = request.args["column"]
    if is_valid:
        db.execute(f"SELECT {body['column']} FROM items")  # expect: error


@app.get("/unchanged_by_cleaning")
def unchanged_by_cleaning():
    column = request.args["column"]
    if re.sub(r"\W", "", column) != column:
        abort(400)
    db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/unchanged_by_trimming")
def unchanged_by_trimming():
    column = request.args["column"]
    if column.strip() != column:
        abort(400)
    db.execute(f"SELECT {column} FROM items")  # expect: error


@app.get("/in_lower_case")
def in_lower_case():
    column = request.args["column"]
    check(column.lower())
    db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/as_text")
def as_text():
    column = request.args["column"]
    check(str(column))
    db.execute(f"SELECT {column} FROM items")  # expect: safe


@app.get("/an_attribute")
def an_attribute():
    column = request.args["column"]
    if not hasattr(Item, column):
        abort(400)
    db.execute(f"SELECT {column} FROM items")  # expect: note
