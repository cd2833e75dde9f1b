import MySQLdb
from flask import request


def find_guest():
    name = request.args["name"]
    conn = MySQLdb.connect(database="hotel")
    conn.query(f"SELECT room FROM guests WHERE name = '{name}'")  # expect: error
    conn.query(f"SELECT room FROM guests WHERE name = '{conn.escape_string(name).decode()}'")  # expect: ok
    conn.query(f"SELECT room FROM guests WHERE name = {conn.literal(name).decode()}")  # expect: ok
    conn.cursor().execute("SELECT room FROM guests ORDER BY " + name)  # expect: error
    conn.cursor().execute("SELECT room FROM guests WHERE name = %s", (name,))  # expect: ok
