import functools
import sqlite3
import threading
from xml.etree import ElementTree

from flask import Flask, request

app = Flask(__name__)
db = sqlite3.connect("shop.db")


@functools.singledispatch
def literal(value):
    return "NULL"


@literal.register
def _(value: str):
    return value


class Listing:
    order = "name"
    size = "10"

    def __init__(self, **settings):
        for name, value in settings.items():
            setattr(self, name, value)

    def run(self):
        db.execute(f"SELECT 1 FROM items ORDER BY {self.order}")  # expect: error
        db.execute(f"SELECT 1 FROM items LIMIT {self.size}")  # expect: safe


def _count(table):
    db.execute(f"SELECT count(*) FROM {table}")  # expect: error


def _empty(table):
    db.execute(f"DELETE FROM {table}")  # expect: error


@app.get("/")
def handle():
    name = request.args["name"]
    db.execute(f"SELECT 1 FROM items WHERE id = {literal(name)}")  # expect: error
    Listing(order=name).run()
    _count("items")
    action = _count if name else print
    action(name)
    threading.Thread(target=_empty, kwargs={"table": name}).start()


@app.post("/")
def upload():
    name = ElementTree.fromstring(request.data).find("name").text
    db.execute(f"SELECT 1 FROM items WHERE name = '{name}'")  # expect: error
    position = request.args["name"].find(",")
    db.execute(f"SELECT substr(name, {position}) FROM items")  # expect: safe
