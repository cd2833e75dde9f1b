import sqlite3

from . import settings

db = sqlite3.connect("shop.db")


def rows():
    db.execute(f"SELECT * FROM orders ORDER BY {settings.ORDER}")  # expect: error
    db.execute(f"SELECT * FROM {settings.TABLE}")  # expect: error
    db.execute(f"SELECT * FROM orders WHERE owner = '{settings.OWNER}'")  # expect: error
    db.execute(f"SELECT * FROM orders LIMIT {settings.LIMIT}")  # expect: safe
    db.execute(f"SELECT * FROM {settings.SCHEMA}.orders")  # expect: safe
