"""Text that reaches a query beside a date or a digest, or inside a buffer, a map or an enum."""

import csv
import datetime
import enum
import hashlib
import io
import itertools
import re
import sqlite3
import time
import uuid
from collections import defaultdict, deque
from typing import LiteralString

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


class Query(enum.Enum):
    BY_NAME = "SELECT id FROM users WHERE name = '{}'"
    BY_MARK = "SELECT id FROM users WHERE name = '$name'"
    BY_ID = "SELECT id FROM users WHERE id = {:d}"


class Match(enum.Enum):
    SAME = "name = '%s'"
    LIKE = "name LIKE '%s'"


@app.post("/login")
def login():
    name, today = request.form["name"], datetime.date.today()
    digest = hashlib.sha256(request.form["password"].encode()).hexdigest()
    db.execute("SELECT id FROM users WHERE hash = '" + digest + "'")  # expect: safe
    db.execute("SELECT id FROM users WHERE hash = '" + digest + "' AND name = '" + name + "'")  # expect: error
    db.execute("SELECT id FROM log WHERE day = '" + today.strftime("%F") + "' AND name = '" + name + "'")  # expect: error
    db.execute("SELECT id FROM log WHERE day = '" + today.ctime() + "' AND name = '" + name + "'")  # expect: error
    db.execute(f"INSERT INTO files VALUES ('{uuid.uuid4().hex + name}')")  # expect: error
    db.execute(f"INSERT INTO files VALUES ('{today.isoformat() + name}')")  # expect: error
    db.execute(f"SELECT id FROM log LIMIT {len(name) + request.json['more']}")  # expect: safe
    db.execute(time.strftime("SELECT id FROM log_%Y WHERE name = '{}'").format(name))  # expect: error
    db.execute(f"SELECT id FROM log WHERE day = '{time.strftime(name)}'")  # expect: error


@app.post("/import")
def upload():
    rows = csv.DictReader(io.StringIO(request.files["rows"].read().decode()))
    db.execute(f"CREATE TABLE imported ({', '.join(rows.fieldnames)})")  # expect: error


def add_condition(buffer, name):
    buffer.write(f" WHERE name = '{name}'")  # expect: error


@app.get("/buffers")
def buffers():
    name = request.args["name"]
    helped = io.StringIO()
    lined = io.StringIO()
    printed = io.StringIO()
    helped.write("SELECT id FROM users")
    add_condition(helped, name)
    db.execute(helped.getvalue())
    lined.writelines(["a", name])
    db.execute(f"SELECT id FROM users WHERE name = '{lined.getvalue()}'")  # expect: error
    print(name, file=printed)
    db.execute(f"SELECT id FROM users WHERE name = '{printed.getvalue()}'")  # expect: error


@app.get("/collections")
def collections():
    name = request.args["name"]
    db.execute(f"SELECT {defaultdict(str, {'a': name})['a']} FROM users")  # expect: error
    db.execute(f"SELECT {defaultdict(lambda: name)['a']} FROM users")  # expect: error
    db.execute(f"SELECT {defaultdict(lambda: 'id')[name]} FROM users")  # expect: safe
    db.execute("UPDATE users SET data = '%s'" % str({"name": name}))  # expect: error
    db.execute(f"SELECT {max([], default=name)} FROM users")  # expect: error
    db.execute(f"SELECT {','.join(map(lambda a, b: b, ['id'], [name]))} FROM users")  # expect: error
    db.execute(f"SELECT {','.join(sum([['id'], [name]], start=[]))} FROM users")  # expect: error
    for _, column in itertools.zip_longest("ab", ["id"], fillvalue=name):
        db.execute(f"SELECT {column} FROM users")  # expect: error
    columns, queue = ["id"], deque(["id"])
    columns[1:] = [name]
    db.execute(f"SELECT {','.join(columns)} FROM users")  # expect: error
    queue.extendleft([name])
    db.execute(f"SELECT {','.join(queue)} FROM users")  # expect: error


def fill(template: LiteralString, name):
    db.execute(template.format(name))  # expect: error


@app.get("/templates")
def templates():
    name = request.args["name"]
    db.execute(Query.BY_NAME.value.format(name))  # expect: error
    db.execute(Query.BY_MARK.value.replace("$name", name))  # expect: error
    db.execute(Query.BY_ID.value.format(int(request.args["id"])))  # expect: safe
    db.execute("SELECT id FROM users WHERE " + Match[request.args["how"]].value % name)  # expect: error
    fill("SELECT id FROM users WHERE name = '{}'", name)


@app.get("/letters")
def letters():
    name = request.args["name"]
    if name == "all" or request.args["quiet"]:
        print(name)
    if name[0].isdigit():
        print(name)
    if re.match("[a-z]", name):
        db.execute(f"SELECT {name} FROM users")  # expect: error


def run(query):
    db.execute(query)


@app.get("/after-a-loop")
def after_a_loop():
    run("DELETE FROM picks")
    for name in request.json["names"]:
        if name.startswith("a"):
            break
    run(f"INSERT INTO picks VALUES ('{request.args['name']}')")  # expect: error
    try:
        run("VACUUM")
    except sqlite3.Error as letters:
        run(f"INSERT INTO log VALUES ('{letters}')")  # expect: warning


@app.get("/initials")
def initials():
    name = request.args["name"]
    if not name.isalpha():
        return
    name = name or None
    if name and name[0] == "a":
        print(name)
    db.execute(f"SELECT id FROM users WHERE name = '{name}'")  # expect: safe
    db.execute(f"SELECT id FROM users WHERE initial = '{name[0]}'")  # expect: safe


class Store:
    @staticmethod
    def select(txn, table, column, allow_none=False):
        txn.execute(f"SELECT id FROM {table}")  # expect: error
        txn.execute(f"SELECT {column} FROM users")  # expect: safe

    def select_soon(self, pool):
        pool.submit(self.select, request.args["table"], "id", True)


def with_factory(factory):
    db.execute(f"SELECT id FROM users WHERE name = '{defaultdict(factory)['a']}'")  # expect: warning


class Report:
    source = "users"


@app.post("/source")
def choose_source():
    report = Report
    report.source = request.form["source"]


def report_rows():
    db.execute(f"SELECT id FROM {Report.source}")  # expect: error


def as_padding_or_specification():
    given, day = request.args["given"], datetime.date.today()
    db.execute(f"SELECT * FROM t WHERE a = '{day.ctime() + given}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{'a'.ljust(5, given)}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{given.center(5)}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{str(len(given)).rjust(5, '0')}'")  # expect: safe
    db.execute(f"SELECT * FROM t WHERE a = '{day:{given}}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{day:%Y {given}}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{day:>{len(given)}}'")  # expect: safe
    db.execute(f"SELECT * FROM t WHERE a = {1.5:.{given}f}")  # expect: safe
    db.execute(f"SELECT * FROM t WHERE a = '{format(day, given)}'")  # expect: error
    db.execute(f"SELECT * FROM t WHERE a = '{format(day, '%Y')}'")  # expect: safe
    db.execute("SELECT * FROM t WHERE a = '{:{}}'".format(day, given))  # expect: error
    db.execute("SELECT * FROM t WHERE a = {:.{}f} AND b = '{}'".format(1.5, 2, given))  # expect: error
    db.execute("SELECT * FROM t WHERE a = {:.{}f} AND b = '{}'".format(1.5, given, "b"))  # expect: safe
