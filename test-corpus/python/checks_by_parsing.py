import sqlite3
from enum import Enum
from datetime import datetime
from flask import Flask, request, abort, g, session

app = Flask(__name__)
db = sqlite3.connect("a.db")


@app.route("/x")
def a():
    d = request.args["d"]
    datetime.strptime(d, "%Y-%m-%d")
    db.execute(f"SELECT * FROM t WHERE d = '{d}'")  # expect: safe


class Col(Enum):
    ID = "id"


@app.route("/x")
def b():
    c = request.args["c"]
    Col(c)
    db.execute(f"SELECT * FROM t ORDER BY {c}")  # expect: safe
