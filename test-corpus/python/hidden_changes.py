import heapq
import random
import sqlite3
from dataclasses import dataclass

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


@dataclass
class Page:
    size: int
    start: int


def page_of(page: Page):
    db.execute(f"SELECT 1 FROM items LIMIT {page.size}")  # expect: error
    db.execute(f"SELECT 1 FROM items LIMIT 9 OFFSET {page.start}")  # expect: safe


@app.get("/page")
def paged():
    page_of(Page(request.args["size"], int(request.args["start"])))


@app.get("/last")
def from_the_other_end():
    columns = ["name"]
    columns[-1] = request.args["column"]
    db.execute(f"SELECT {columns[0]} FROM items")  # expect: error


@app.get("/heap")
def pushed_by_a_function():
    columns = ["name"]
    heapq.heappush(columns, request.args["column"])
    db.execute(f"SELECT {columns[0]} FROM items")  # expect: error


@app.get("/shuffle")
def shuffled():
    columns = ["name", request.args["column"]]
    random.shuffle(columns)
    db.execute(f"SELECT {columns[0]} FROM items")  # expect: error


@app.get("/decoded")
def decoded():
    name = request.args["name"].replace("'", "''").encode()
    db.execute(f"SELECT 1 FROM items WHERE name = '{name.decode()}'")  # expect: safe
    db.execute(f"SELECT 1 FROM items WHERE name = '{name.decode('unicode_escape')}'")  # expect: error


class Conditions:
    def __init__(self):
        self.all = []

    def add(self, condition):
        self.all.append(condition)
        return self


@app.get("/chained")
def late_in_a_chain():
    conditions = Conditions()
    conditions.add("sold").add(request.args["flag"])
    db.execute("SELECT 1 FROM items WHERE " + " AND ".join(conditions.all))  # expect: error


@app.get("/grouped")
def changed_through_a_group():
    filters, limits = ["sold"], ["1"]
    clauses = {"where": filters, "having": limits}
    clauses[request.args["kind"]].append(request.args["flag"])
    db.execute("SELECT 1 FROM items WHERE " + " AND ".join(filters))  # expect: error
