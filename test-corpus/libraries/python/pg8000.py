from flask import request
from pg8000.native import Connection, identifier, literal


def find_order():
    name = request.args["name"]
    conn = Connection("shop")
    conn.run(f"SELECT total FROM orders WHERE buyer = '{name}'")  # expect: error
    conn.run("SELECT total FROM orders WHERE buyer = :name", name=name)  # expect: ok
    conn.run(f"SELECT total FROM orders WHERE buyer = {literal(name)}")  # expect: ok
    conn.run(f"SELECT total FROM {name}")  # expect: error
    conn.run(f"SELECT total FROM {identifier(name)}")  # expect: ok
