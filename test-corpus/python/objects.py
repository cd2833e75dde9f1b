"""Fields, class attributes, inheritance and records."""

import enum
from dataclasses import dataclass, field, replace
from typing import NamedTuple
import sqlite3

from flask import Flask, abort, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


class Repository:
    table = "items"

    def __init__(self, owner):
        self.owner = owner

    def count(self):
        db.execute(f"SELECT count(*) FROM {self.table}")  # expect: safe
        db.execute(f"SELECT count(*) FROM items WHERE owner = '{self.owner}'")  # expect: error

    def order(self):
        return "id"

    def rows(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order()}")  # expect: error


class Orders(Repository):
    table = "orders"

    def order(self):
        return request.args["order"]


class Table:
    def __init__(self, name):
        self.name = name
        self._check()

    def _check(self):
        if not self.name.isidentifier():
            raise ValueError(self.name)

    def clear(self):
        db.execute(f"DELETE FROM {self.name}")  # expect: safe


class Renamed:
    def __init__(self, name):
        if not name.isidentifier():
            raise ValueError(name)
        self.name = name

    def clear(self):
        db.execute(f"DELETE FROM {self.name}")  # expect: error


class Select:
    def __init__(self):
        self.clauses = []
        self.values = []

    def equal(self, column, value):
        self.clauses.append(f"{column} = ?")  # expect: safe
        self.values.append(value)
        return self

    def like(self, value):
        self.clauses.append(f"name LIKE '{value}'")  # expect: error
        return self

    def __str__(self):
        return "SELECT * FROM items WHERE " + " AND ".join(self.clauses)


@app.get("/classes")
def classes():
    Orders(request.args["owner"]).count()
    Orders("root").rows()
    Table(request.args["table"]).clear()
    renamed = Renamed("items")
    renamed.name = request.args["table"]
    renamed.clear()
    db.execute(str(Select().equal("city", request.args["city"]).like(request.args["name"])))


class Direction(enum.Enum):
    UP = "ASC"
    DOWN = "DESC"


@dataclass
class Page:
    order: str = "id"
    search: str = ""
    columns: list[str] = field(default_factory=list)


class Range(NamedTuple):
    column: str
    low: str


@app.get("/records")
def records():
    db.execute(f"SELECT * FROM items ORDER BY id {Direction(request.args['d']).value}")  # expect: safe
    page = Page(search=request.args["q"])
    db.execute(f"SELECT * FROM items ORDER BY {page.order}")  # expect: safe
    db.execute(f"SELECT * FROM items WHERE name = '{page.search}'")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {replace(page, order=request.args['o']).order}")  # expect: error
    db.execute(f"SELECT * FROM items ORDER BY {Page(**request.args).order}")  # expect: error
    page.columns.append(request.args["column"])
    db.execute(f"SELECT {', '.join(page.columns)} FROM items")  # expect: error
    column, low = Range(low=request.args["low"], column="price")
    db.execute(f"SELECT * FROM items WHERE {column} > ?", [low])  # expect: safe
    db.execute(f"SELECT * FROM items WHERE price > {low}")  # expect: error


@app.get("/setattr")
def assigned_by_name():
    page = Page()
    for key, value in request.args.items():
        setattr(page, key, value)
    db.execute(f"SELECT * FROM items ORDER BY {page.order}")  # expect: error


@app.get("/shared")
def shared():
    page = Page()
    other = page
    other.order = request.args["order"]
    db.execute(f"SELECT * FROM items ORDER BY {page.order}")  # expect: error


class Report:
    def __init__(self):
        self._order = "id"
        self.group = "city"

    @property
    def order(self):
        return self._order

    @order.setter
    def order(self, value):
        self._order = value

    def load(self):
        self.group = request.args["group"]
        return True

    def grouped(self):
        self.group = "name"
        if self.load():
            db.execute(f"SELECT count(*) FROM items GROUP BY {self.group}")  # expect: error

    def ordered(self):
        db.execute(f"SELECT * FROM items ORDER BY {self.order}")  # expect: error


@app.get("/report")
def report():
    made = Report()
    made.order = request.args["order"]
    made.ordered()
    made.grouped()
