import sqlite3

from bottle import request, route

db = sqlite3.connect("shop.db")


@route("/shelves/<shelf>/<row:int>")
def items(shelf, row):
    db.execute(f"SELECT * FROM items WHERE shelf = '{shelf}'")  # expect: error
    db.execute(f"SELECT * FROM items WHERE row_number = {row}")  # expect: ok
    db.execute(f"SELECT * FROM items ORDER BY {request.query.sort}")  # expect: error
