import sqlite3

from flask import request
from markupsafe import Markup, escape

db = sqlite3.connect("shop.db")


def orders():
    name = request.args["name"]
    db.execute(f"SELECT * FROM orders WHERE buyer = '{Markup(name)}'")  # expect: error
    db.execute(f"SELECT * FROM orders WHERE id = {escape(name)}")  # expect: error

    # No quote is left, and SQLite gives a backslash no meaning.
    db.execute(f"SELECT * FROM orders WHERE buyer = '{escape(name)}'")  # expect: ok
