import sqlite3

from ariadne import QueryType

db = sqlite3.connect("shop.db")
query = QueryType()


@query.field("price")
def price(obj, info, name):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok
