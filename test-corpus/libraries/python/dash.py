import sqlite3

from dash import Dash, Input, Output, callback

db = sqlite3.connect("shop.db")
app = Dash()


@callback(Output("price", "children"), Input("name", "value"))
def search(name):
    db.execute(f"SELECT price FROM items WHERE name = '{name}'")  # expect: error
    db.execute("SELECT price FROM items WHERE name = ?", (name,))  # expect: ok


@app.callback(Output("rows", "children"), Input("limit", "value"))
def browse(limit):
    db.execute(f"SELECT price FROM items LIMIT {limit}")  # expect: error
    db.execute(f"SELECT price FROM items LIMIT {int(limit)}")  # expect: ok
